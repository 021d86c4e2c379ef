#include "properties/campaign/corpus.hpp"

#include "fixtures/system/files.hpp"
#include "properties/case/case_file.hpp"
#include "properties/case/words.hpp"

namespace assay::properties {

std::vector<Case> read_corpus(const std::filesystem::path& file, const Catalogue& catalogue) {
  std::vector<Case> cases;
  fixtures::append_to_file(file, "");  // so that a path that cannot be written is refused at once
  for_each_case_in(file, catalogue, [&](const Case& test) { cases.push_back(test); });
  return cases;
}

Index extend_corpus(const std::filesystem::path& file, const std::vector<Guide::Shared>& cases) {
  const fixtures::FileLock lock(file);
  const std::string before = fixtures::read_file(file);
  const std::vector<std::string_view> lines = split(before, '\n');
  std::set<std::string, std::less<>> known(lines.begin(), lines.end());
  std::string added = before.empty() || before.ends_with('\n') ? "" : "\n";
  Index count = 0;
  for (const Guide::Shared& test : cases) {
    const auto [line, is_new] = known.insert(to_line(*test));
    if (!is_new) continue;
    added += *line + "\n";
    ++count;
  }
  fixtures::append_to_file(file, added);
  return count;
}

}  // namespace assay::properties
