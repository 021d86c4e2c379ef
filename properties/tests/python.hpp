// Tests of Python subjects that are written on the spot.
#pragma once

#include "properties/tests/command.hpp"

namespace assay::properties {

class Python : public testing::Test {
 protected:
  void SetUp() override {
    if (std::string_view(ASSAY_TEST_PYTHON).ends_with("NOTFOUND"))
      GTEST_SKIP() << "no python3 with NumPy was found";
    setenv("ASSAY_PYTHON", ASSAY_TEST_PYTHON, 0);
  }

  [[nodiscard]] Words command(const char* verb, const std::string& source,
                              const Words& more) const {
    Words words{verb, "--backend", "host", "--subject",
                folder_.with("mine.py", "import assay, math, numpy as np\n" + source)};
    words.insert(words.end(), more.begin(), more.end());
    return words;
  }

  Folder folder_;
};

}  // namespace assay::properties
