// A suite for each subject and device, and a test for each operation and dtype.
#include "properties/report/markup.hpp"
#include "properties/report/merged.hpp"

namespace assay::properties {
namespace {

class Suite {
 public:
  Suite(Element suites, const std::string& name)
      : element_(suites.add("testsuite").with("name", name)), name_(name) {}

  Element test(const std::string& name) {
    ++counts_["tests"];
    return element_.add("testcase").with("classname", name_).with("name", name);
  }
  // `kind` is failure, error or skipped.
  Element mark(Element test, const std::string& kind, const std::string& message) {
    ++counts_[kind == "skipped" ? kind : kind + "s"];
    return test.add(kind.c_str()).with("message", message);
  }
  void note(const std::vector<std::string>& lines) {
    Element output = element_.add("system-out");
    for (const std::string& line : lines) output.line(line);
  }
  void close(double seconds) {
    for (const char* count : {"tests", "failures", "errors", "skipped"})
      element_.with(count, counts_[count]);
    element_.with("time", fmt::format("{:.3f}", seconds));
  }

 private:
  Element element_;
  std::string name_;
  std::map<std::string, int> counts_;
};

void add_cell(Suite& suite, const Group& group, const std::string& op, const std::string& dtype,
              const VerdictCounts& counts) {
  const std::string summary = group.summary_of(counts);
  Element test = suite.test(op + " " + dtype);
  if (counts[static_cast<std::size_t>(Verdict::fail)] > 0) {
    Element failure = suite.mark(test, "failure", summary);
    for (const ReportedFailure& each : group.failures) {
      if (each.op != op) continue;
      failure.line(fmt::format("law {}: {}", each.record.law, each.record.detail));
      for (const std::string& note : each.record.notes) failure.line(note);
      failure.line(each.replay());
    }
  } else if (counts[static_cast<std::size_t>(Verdict::pass)] == 0) {
    suite.mark(test, "skipped", summary);
  }
  test.add("system-out", summary);
}

}  // namespace

std::string junit_report(const Merged& merged) {
  pugi::xml_document document;
  const Element suites = Element(document).add("testsuites").with("name", "assay");
  for (const Group& group : merged.groups) {
    Suite suite(suites, group.title());
    for (const auto& [op, row] : group.cells) {
      for (const auto& [dtype, counts] : row) add_cell(suite, group, op, dtype, counts);
    }
    for (const std::string& line : group.unexpected_passes)
      suite.mark(suite.test(line), "failure", "it was expected to fail, and passed");
    for (const std::string& gap : group.gaps) suite.mark(suite.test(gap), "error", gap);
    suite.note(group.caveats);
    double seconds = 0;
    for (const Run& run : group.runs) seconds += run.seconds;
    suite.close(seconds);
  }
  if (!merged.unreadable.empty()) {
    Suite suite(suites, "unreadable results");
    for (const std::string& cause : merged.unreadable)
      suite.mark(suite.test(cause), "error", cause);
    suite.close(0);
  }
  return markup_of(document, pugi::format_default);
}

}  // namespace assay::properties
