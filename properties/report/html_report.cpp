// One page, with no script and nothing to fetch.
#include <set>

#include "properties/report/bound_plot.hpp"
#include "properties/report/coverage.hpp"
#include "properties/report/merged.hpp"

namespace assay::properties {
namespace {

// It is written as text, so it must do without the characters that markup escapes.
constexpr std::string_view style =
    ":root{color-scheme:light dark}"
    "body{font:15px/1.45 system-ui,sans-serif;max-width:72em;margin:2em auto;padding:0 1em}"
    "h2{margin-top:2em;border-top:1px solid #8886;padding-top:1em}h2,li,td{overflow-wrap:anywhere}"
    ".wide{overflow-x:auto}table{border-collapse:collapse;font-variant-numeric:tabular-nums}"
    "th,td{border:1px solid #8884;padding:.2em .6em;text-align:left;vertical-align:top}"
    ".wide td,.wide th{white-space:nowrap}td span{display:block;font-size:13px;padding:0 .3em}"
    "pre{white-space:pre-wrap;overflow-wrap:anywhere;background:#8882;padding:.5em;user-select:all}"
    ".passed{background:#2a73}.emulated{background:#38e3}.on{background:#0bb3}.expected{background:"
    "#a5d4}"
    ".unsupported{color:#888}.skipped,.gap{background:#ea04}.failed{background:#e335;font-weight:"
    "600}"
    ".verdict{padding:.6em 1em;font-size:18px}.failure{border-left:4px solid #e33;padding-left:1em}"
    "svg{max-width:100%}text{font-size:12px;fill:currentColor}line{stroke:#8885}"
    "circle{fill:currentColor}.within{fill:#38e9}.beyond{fill:#e33}";

constexpr std::array shown_verdicts{Verdict::fail, Verdict::pass, Verdict::expected,
                                    Verdict::skipped, Verdict::unsupported};

Element add_table(Element parent, const std::vector<std::string>& headings) {
  Element table = parent.add("div").with("class", "wide").add("table");
  Element row = table.add("tr");
  for (const std::string& heading : headings) row.add("th", heading);
  return table;
}

void add_counts(Element cell, const Group& group, const VerdictCounts& counts) {
  for (const Verdict verdict : shown_verdicts) {
    const Index count = counts[static_cast<std::size_t>(verdict)];
    if (count > 0)
      cell.add("span", fmt::format("{} {}", count, group.word_for(verdict)))
          .with("class", group.word_for(verdict));
  }
}

void add_verdict(Element body, const Merged& merged) {
  const bool used_a_gpu = std::any_of(merged.groups.begin(), merged.groups.end(),
                                      [](const Group& group) { return group.backend == "gpu"; });
  const std::string gaps = merged.has_gaps() ? " Some results are missing." : "";
  if (merged.has_failures()) {
    body.add("p", "Failures were found." + gaps).with("class", "verdict failed");
  } else {
    body.add("p", "No failure was found." + gaps + (used_a_gpu ? "" : " Nothing ran on a GPU."))
        .with("class", merged.has_gaps() ? "verdict gap"
                       : used_a_gpu      ? "verdict passed"
                                         : "verdict emulated");
  }
  for (const std::string& cause : merged.unreadable)
    body.add("p", "Left out: " + cause).with("class", "gap");
}

void add_shortfalls(Element body, const Merged& merged) {
  for (const Group& group : merged.groups) {
    if (group.gaps.empty() && group.caveats.empty()) continue;
    body.add("h3", "Gaps and caveats of " + group.title());
    Element list = body.add("ul");
    for (const std::string& gap : group.gaps) list.add("li").add("b", gap).with("class", "gap");
    for (const std::string& caveat : group.caveats) list.add("li", caveat);
  }
}

void add_overview(Element body, const Merged& merged) {
  body.add("h2", "Overview");
  Element table =
      add_table(body, {"Subject and device", "Runs", "Cases", "Distinct failures", "Gaps"});
  for (std::size_t place = 0; place < merged.groups.size(); ++place) {
    const Group& group = merged.groups[place];
    Element row = table.add("tr");
    row.add("td").add("a", group.title()).with("href", fmt::format("#group{}", place));
    row.add("td", fmt::to_string(group.runs.size()));
    add_counts(row.add("td"), group, group.totals());
    row.add("td", fmt::to_string(group.failures.size() + group.unexpected_passes.size()));
    row.add("td", fmt::to_string(group.gaps.size())).with("class", group.gaps.empty() ? "" : "gap");
  }
}

void add_failures(Element body, const Group& group) {
  if (!group.failures.empty() || !group.unexpected_passes.empty())
    body.add("h3", "Failures of " + group.title());
  for (const ReportedFailure& failure : group.failures) {
    const Record& record = failure.record;
    Element entry = body.add("div").with("class", "failure");
    Element heading = entry.add("p");
    heading.add("b", fmt::format("{} {}, law {}", failure.op, failure.dtype, record.law));
    heading.text(fmt::format("{}{}: {}",
                             failure.runs > 1 ? fmt::format(", in {} runs", failure.runs) : "",
                             record.is_shrunk ? "" : ", not shrunk", record.detail));
    if (!record.notes.empty()) entry.add("p", fmt::to_string(fmt::join(record.notes, "; ")));
    entry.add("pre", failure.replay());
  }
  for (const std::string& line : group.unexpected_passes) {
    Element entry = body.add("div").with("class", "failure");
    entry.add("p").add("b", "Expected to fail, and passed");
    entry.add("pre", line);
  }
}

void add_matrix(Element body, const Group& group) {
  std::set<std::string> present;
  for (const auto& [op, row] : group.cells) {
    for (const auto& [dtype, counts] : row) present.insert(dtype);
  }
  std::vector<std::string> columns{"Operation"};
  for (const DType dtype : reference::all_dtypes) {
    if (present.erase(std::string(name_of(dtype))) > 0) columns.emplace_back(name_of(dtype));
  }
  columns.insert(columns.end(), present.begin(), present.end());
  body.add("h3", "Operations by dtype");
  Element table = add_table(body, columns);
  for (const auto& [op, by_dtype] : group.cells) {
    Element row = table.add("tr");
    row.add("th", op);
    for (std::size_t column = 1; column < columns.size(); ++column) {
      const auto counts = by_dtype.find(columns[column]);
      add_counts(row.add("td"), group, counts != by_dtype.end() ? counts->second : VerdictCounts{});
    }
  }
  Element reasons = body.add("ul");
  for (const auto& [reason, count] : group.reasons)
    reasons.add("li", fmt::format("{} {}", count, reason));
}

void add_edges(Element body, const Group& group) {
  body.add("h3", "Edge classes");
  Element table = add_table(body, {"Class", "Cases", "Meaning"});
  for (const Described& edge : edges) {
    const auto found = group.edges.find(std::string(edge.name));
    const Index count = found != group.edges.end() ? found->second : 0;
    Element row = table.add("tr");
    row.add("th", edge.name);
    row.add("td", count > 0 ? fmt::to_string(count) : "not reached")
        .with("class", count > 0 ? "" : "gap");
    row.add("td", edge.meaning);
  }
}

void add_coverage(Element body, const Group& group) {
  if (group.coverage.empty()) return;
  body.add("h3", "Device code");
  Element table = add_table(body, {"File", "Lines reached", "Never reached"});
  for (const auto& [path, file] : group.coverage) {
    Element row = table.add("tr");
    row.add("th", path);
    row.add("td", fmt::format("{} of {}", file.lines - std::ssize(file.unreached), file.lines));
    row.add("td", line_ranges(file.unreached)).with("class", file.unreached.empty() ? "" : "gap");
  }
}

void add_runs(Element body, const Group& group) {
  body.add("h3", "Runs");
  Element table = add_table(body, {"Seed", "Shard", "Runner", "Cases", "Seconds", "State", "File"});
  for (const Run& run : group.runs) {
    Element row = table.add("tr");
    for (const std::string& text :
         {fmt::to_string(run.seed), fmt::format("{}/{}", run.shard, run.shards), run.runner,
          fmt::to_string(run.cases), fmt::format("{:.1f}", run.seconds),
          std::string(!run.is_complete      ? "interrupted"
                      : run.was_cut_short() ? "cut short"
                                            : "finished"),
          run.file}) {
      row.add("td", text);
    }
  }
}

}  // namespace

std::string html_report(const Merged& merged) {
  pugi::xml_document document;
  Element page = Element(document).add("html").with("lang", "en");
  Element head = page.add("head");
  head.add("meta").with("charset", "utf-8");
  head.add("meta").with("name", "viewport").with("content", "width=device-width, initial-scale=1");
  head.add("meta")
      .with("http-equiv", "Content-Security-Policy")
      .with("content", "default-src 'none'; style-src 'unsafe-inline'");
  head.add("title", "Assay report");
  head.add("style", style);
  Element body = page.add("body");
  body.add("h1", "Assay report");
  add_verdict(body, merged);
  for (const Group& group : merged.groups) add_failures(body, group);
  add_shortfalls(body, merged);
  add_overview(body, merged);
  for (std::size_t place = 0; place < merged.groups.size(); ++place) {
    const Group& group = merged.groups[place];
    body.add("h2", group.title()).with("id", fmt::format("group{}", place));
    add_matrix(body, group);
    add_edges(body, group);
    add_coverage(body, group);
    if (!group.bound_use.empty()) {
      body.add("h3", "Error against bound");
      body.add("p",
               "Cases by the share of its bound that the worst of their first 16 outputs used. "
               "Heights are logarithmic, and the dot marks the largest share within the bound. A "
               "bound only one or two values wide is often used in full.");
      add_bound_plot(body, group.bound_use);
    }
    add_runs(body, group);
  }
  return "<!DOCTYPE html>\n" +
         markup_of(document, pugi::format_raw | pugi::format_no_declaration |
                                 pugi::format_no_empty_element_tags) +
         "\n";
}

}  // namespace assay::properties
