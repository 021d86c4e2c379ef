// Cases of billions of elements, of which a few blocks run.
#include "properties/tests/needles.hpp"

namespace assay::properties {
namespace {

TEST(EmulatorSample, FindsAnIntThatWraps) {
  EXPECT_EQ(replay_needle("op=int_index dtype=f32 shape=2147483649 mode=sample", 1)["law"],
            "bounds");
  EXPECT_EQ(replay_needle("op=int_index dtype=f32 shape=2147483648 mode=sample", 0)["sampled"],
            true);
}

TEST(EmulatorSample, FindsAnOffsetThatWrapsAndStaysInBounds) {
  const std::string rest = " dtype=f32 dims=M:4200000,N:1024 mode=sample";
  EXPECT_EQ(replay_needle("op=unsigned_row_offset" + rest, 1)["law"], "exact");
  EXPECT_EQ(replay_needle("op=unsigned_row_offset_twin" + rest, 0)["sampled"], true);
}

TEST(EmulatorSample, BlamesNoKernelForTheBlocksThatWereLeftOut) {
  for (const std::string op : {"capped_grid_twin", "blocks_in_float_twin"}) {
    const json result = replay_needle("op=" + op + " dtype=f32 shape=4294967299 mode=sample", 0);
    EXPECT_THAT(result["detail"].get<std::string>(), HasSubstr("blocks ran"));
  }
}

TEST(EmulatorSample, IsNotCalledSampledIfEveryBlockRan) {
  EXPECT_FALSE(
      replay_needle("op=int_index dtype=f32 shape=300 mode=sample", 0).contains("sampled"));
}

TEST(EmulatorSample, WarnsOfMoreRowsThanAGridHasBlocks) {
  const json results = check_needle("block_for_each_row", 0, {"--cases", "300"});
  EXPECT_THAT(results["warnings"].dump(), HasSubstr("are 2^31 or more"));
  EXPECT_EQ(
      check_needle("block_for_each_row", 1, {"--cases", "300", "--strict"})["failures"][0]["law"],
      "launch");
}

TEST(EmulatorSample, IsCountedInARunsCaveats) {
  const json results = check_needle("unsigned_row_offset_twin", 0, {"--cases", "100"});
  EXPECT_GT(results["search"]["largest_sampled"], std::int64_t{1} << 31);
  EXPECT_THAT(results["caveats"].dump(), HasSubstr("passed on a sample"));
}

}  // namespace
}  // namespace assay::properties
