#include "properties/case/case_file.hpp"

#include <fmt/core.h>

#include <utility>

#include "fixtures/system/errors.hpp"
#include "fixtures/system/files.hpp"

namespace assay::properties {
namespace {

using fixtures::BadInput;

// Takes text in blocks that may end anywhere. A line ends with LF, CR or both.
class LineReader {
 public:
  LineReader(std::string source, const Catalogue& catalogue, const CaseVisitor& visit)
      : source_(std::move(source)), catalogue_(catalogue), visit_(visit) {}

  void take(std::string_view block) {
    for (const char letter : block) {
      const bool follows_return = std::exchange(last_was_return_, letter == '\r');
      if (letter != '\r' && letter != '\n') {
        line_ += letter;
      } else if (letter == '\r' || !follows_return) {
        end_line();
      }
    }
  }

  void end_line() {
    ++number_;
    const std::string line = std::exchange(line_, {});
    Case test;
    try {
      if (line.find('\0') != std::string::npos)
        throw BadInput("the file is not UTF-8 text; if it is UTF-16, save it as UTF-8");
      if (!holds_a_case(line)) return;
      test = parse_line(line, catalogue_);
    } catch (const BadInput& error) {
      throw BadInput(fmt::format("{}:{}: {}", source_, number_, error.what()));
    }
    visit_(test);
  }

 private:
  std::string source_;
  const Catalogue& catalogue_;
  const CaseVisitor& visit_;
  std::string line_;
  int number_ = 0;
  bool last_was_return_ = false;
};

}  // namespace

void for_each_case_in(const std::filesystem::path& file, const Catalogue& catalogue,
                      const CaseVisitor& visit) {
  LineReader reader(file.string(), catalogue, visit);
  fixtures::read_blocks(file, [&](std::string_view block) { reader.take(block); });
  reader.end_line();
}

void for_each_case_in(std::string_view text, const std::string& source, const Catalogue& catalogue,
                      const CaseVisitor& visit) {
  LineReader reader(source, catalogue, visit);
  reader.take(text);
  reader.end_line();
}

}  // namespace assay::properties
