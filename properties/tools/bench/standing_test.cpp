#include "properties/tools/bench/standing.hpp"

#include <gtest/gtest.h>

#include <set>

#include "fixtures/loader/loaded_subject.hpp"
#include "properties/case/line.hpp"
#include "properties/contract/declaration.hpp"
#include "properties/tools/bench/real_shapes.hpp"
#include "properties/tools/bench/survey.hpp"

namespace assay::properties {
namespace {

TEST(Bench, CountsEachInputAndOutputOnce) {
  EXPECT_EQ(standard_workloads().size(), 35);
  EXPECT_EQ(bytes_moved(find_workload("bias_f32_rgb").test), 4 * (Index{2} * 67108864 * 3 + 3));
  EXPECT_EQ(bytes_moved(find_workload("argmax_f16").test), Index{2} * 536870912 + 8);
}

TEST(Bench, ASignaturesWorkloadCanBeReadAgainByEachSubject) {
  const fixtures::LoadedSubject library = load_subject("assay", fixtures::Backend::emulator);
  const Catalogue catalogue = read_declaration(*library.subject).catalogue;
  const Case test = find_workload("op=rms_norm dtype=f32 dims=M:2,N:3", catalogue).test;
  EXPECT_EQ(to_line(parse_line(to_line(test), catalogue)), to_line(test));
  EXPECT_NE(to_line(test).find("x.values=normal"), std::string::npos);
}

TEST(Bench, ComparesWithTheFastestRightPeerAndTheCeilingOfItsKind) {
  const auto timed = [](const char* workload, const char* subject, double microseconds,
                        Verdict verdict = Verdict::pass) {
    return Timing{workload, subject, verdict, "", microseconds, 0, 1000};
  };
  const std::vector<Standing> standings =
      standings_of("ours", {find_workload("rows_3"), find_workload("copy")},
                   {timed("sum_f32", "a", 1), timed("rows_3", "ours", 2), timed("rows_3", "a", 8),
                    timed("rows_3", "b", 6), timed("rows_3", "wrong", 0, Verdict::fail),
                    timed("copy", "ours", 1)});
  ASSERT_EQ(standings.size(), 2);
  EXPECT_EQ(standings[0].share_of_ceiling, 0.5);
  EXPECT_EQ(standings[0].fastest_peer, "b");
  EXPECT_EQ(standings[0].speed_over_peer, 3);
  EXPECT_FALSE(standings[1].share_of_ceiling || standings[1].speed_over_peer);
}

TEST(Bench, ASummaryLeavesOutWhatHasNoPeerOrFitsTheCache) {
  const Summary summary = summary_of({{"a", 0.5, "peer", 8, beyond_cache_bytes},
                                      {"b", 0.01, "peer", 0.5, 1000},
                                      {"c", 1, "", {}, beyond_cache_bytes}});
  EXPECT_EQ(summary.compared, 2);
  EXPECT_DOUBLE_EQ(summary.mean_over_peer, 2);
  EXPECT_EQ(summary.least_over_peer, 0.5);
  EXPECT_EQ(summary.level_with_peer, 1);
  EXPECT_EQ(summary.beyond_cache, 2);
  EXPECT_EQ(summary.mean_share, 0.75);
  EXPECT_EQ(summary.least_share, 0.5);
}

TEST(Bench, EveryRealShapeIsAWorkloadOfItsOwn) {
  const std::vector<std::string> lines = real_shape_lines();
  EXPECT_EQ(std::set(lines.begin(), lines.end()).size(), 41);
  for (const std::string& line : lines) EXPECT_GT(bytes_moved(find_workload(line).test), 0) << line;
}

TEST(Bench, ASurveyIsTheSameEverywhereAndHasTheSizeAskedFor) {
  EXPECT_EQ(survey_lines({1, 5}).back(),
            "op=mean dtype=f16 shape=9x8x725x3648 strides=725,23803200,1,6525 axes=0,1,3");
  constexpr Index bytes = Index{1} << 29;
  std::set<std::string> operations;
  for (const std::string& line : survey_lines({7, 300, bytes, bytes})) {
    const Case test = find_workload(line).test;
    operations.emplace(test.op->name);
    EXPECT_NEAR(fixtures::count_of(test.shape) * size_of(test.dtype), bytes, bytes / 8.0) << line;
    EXPECT_GT(bytes_moved(test), bytes / 2) << line;
  }
  EXPECT_EQ(operations.size(), 12);
}

}  // namespace
}  // namespace assay::properties
