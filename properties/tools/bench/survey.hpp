// Random workloads, so that speed is judged on shapes that nobody chose.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace assay::properties {

struct Survey {
  std::uint64_t seed = 0;
  int count = 0;
  // Of the first input. Each workload's size is drawn evenly on a logarithmic scale.
  std::int64_t least_bytes = 100'000;
  std::int64_t most_bytes = std::int64_t{512} << 20;
};

// Case lines. Line i depends only on the seed, the sizes and i.
std::vector<std::string> survey_lines(const Survey& survey);

}  // namespace assay::properties
