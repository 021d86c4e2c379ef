#include "properties/tools/bench/standing.hpp"

#include <gtest/gtest.h>

namespace assay::properties {
namespace {

TEST(Bench, CountsEachInputAndOutputOnce) {
  EXPECT_EQ(standard_workloads().size(), 35);
  EXPECT_EQ(bytes_moved(find_workload("bias_f32_rgb").test), 4 * (Index{2} * 67108864 * 3 + 3));
  EXPECT_EQ(bytes_moved(find_workload("argmax_f16").test), Index{2} * 536870912 + 8);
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

}  // namespace
}  // namespace assay::properties
