#include "properties/report/coverage.hpp"

#include <fmt/format.h>

#include <filesystem>

namespace assay::properties {
namespace {

struct Line {
  int number;
  bool is_reached;
  std::vector<bool> directions;  // two for each branch
};

template <class Visit>
void for_each_file(const Tally& tally, Visit visit) {
  for (const auto& [path, branches_by_line] : tally.code->files) {
    const auto reached = tally.reached.lines.find(path);
    std::vector<Line> lines;
    for (const auto& [number, branches] : branches_by_line) {
      Line& line = lines.emplace_back(Line{
          number, reached != tally.reached.lines.end() && reached->second.contains(number), {}});
      for (const fixtures::CodePlace branch : branches) {
        for (const bool jumps : {true, false})
          line.directions.push_back(
              tally.reached.directions.contains(fixtures::direction_of(branch, jumps)));
      }
    }
    visit(std::filesystem::path(path).lexically_normal().string(), lines);
  }
}

std::string share_text(const Json& counts, const char* of_what) {
  const Index reached = counts.at("reached");
  const Index total = counts.at("total");
  // Rounded down, so that 100% means all.
  return fmt::format(
      "{} of {} {} ({:.1f}%)", reached, total, of_what,
      total == 0
          ? 100.0
          : std::floor(1000.0 * static_cast<double>(reached) / static_cast<double>(total)) / 10);
}

}  // namespace

Json coverage_json(const Tally& tally) {
  std::array<Index, 2> lines{};
  std::array<Index, 2> directions{};
  Json files = Json::object();
  for_each_file(tally, [&](const std::string& path, const std::vector<Line>& of_file) {
    std::vector<int> unreached;
    for (const Line& line : of_file) {
      ++lines[line.is_reached ? 1 : 0];
      if (!line.is_reached) unreached.push_back(line.number);
      for (const bool is_taken : line.directions) ++directions[is_taken ? 1 : 0];
    }
    files[path] = {{"lines", of_file.size()}, {"unreached", unreached}};
  });
  const auto counts = [](const std::array<Index, 2>& both) {
    return Json{{"reached", both[1]}, {"total", both[0] + both[1]}};
  };
  return {{"lines", counts(lines)}, {"branches", counts(directions)}, {"files", files}};
}

std::string coverage_as_lcov(const Tally& tally) {
  std::string text;
  const auto out = std::back_inserter(text);
  for_each_file(tally, [&](const std::string& path, const std::vector<Line>& lines) {
    fmt::format_to(out, "SF:{}\n", path);
    Index directions = 0;
    Index taken = 0;
    for (const Line& line : lines) {
      for (std::size_t each = 0; each < line.directions.size(); ++each, ++directions) {
        taken += line.directions[each] ? 1 : 0;
        fmt::format_to(out, "BRDA:{},{},{},{}\n", line.number, each / 2, each % 2,
                       line.directions[each] ? "1"
                       : line.is_reached     ? "0"
                                             : "-");
      }
    }
    fmt::format_to(out, "BRF:{}\nBRH:{}\n", directions, taken);
    for (const Line& line : lines)
      fmt::format_to(out, "DA:{},{}\n", line.number, line.is_reached ? 1 : 0);
    fmt::format_to(out, "LF:{}\nLH:{}\nend_of_record\n", lines.size(),
                   std::ranges::count_if(lines, &Line::is_reached));
  });
  return text;
}

std::string line_ranges(const std::vector<int>& lines) {
  std::vector<std::string> ranges;
  for (std::size_t first = 0, last = 0; first < lines.size(); first = ++last) {
    while (last + 1 < lines.size() && lines[last + 1] == lines[last] + 1) ++last;
    ranges.push_back(first == last ? fmt::to_string(lines[first])
                                   : fmt::format("{}-{}", lines[first], lines[last]));
  }
  return fmt::to_string(fmt::join(ranges, ", "));
}

std::string coverage_text(const Json& coverage) {
  constexpr int most_files = 10;
  constexpr std::size_t longest = 70;
  std::string text =
      fmt::format("Device code reached: {}, {}\n", share_text(coverage.at("lines"), "lines"),
                  share_text(coverage.at("branches"), "branch directions"));
  int files = 0;
  for (const auto& [path, file] : coverage.at("files").items()) {
    if (file.at("unreached").empty() || ++files > most_files) continue;
    std::string ranges = line_ranges(file.at("unreached"));
    if (ranges.size() > longest) ranges = ranges.substr(0, ranges.rfind(',', longest)) + ", ...";
    text += fmt::format("  never reached in {}: {}\n",
                        printable(std::filesystem::path(path).filename().string()), ranges);
  }
  if (files > most_files) text += fmt::format("  and in {} more files\n", files - most_files);
  return text;
}

}  // namespace assay::properties
