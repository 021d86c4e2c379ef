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

TEST(EmulatorSample, FindsAnIntThatWrapsAfterWorkThatWasLeftOut) {
  const std::string rest = " dtype=f32 shape=2147483649 mode=sample";
  for (const std::string op : {"op=int_index_in_a_second_launch", "op=int_index_after_a_fill"}) {
    EXPECT_EQ(replay_needle(op + rest, 1)["law"], "bounds");
    const std::string twin = op + "_twin";
    EXPECT_THAT(replay_needle(twin + rest, 77)["detail"].get<std::string>(),
                HasSubstr("checked only for faults of memory"));
  }
}

TEST(EmulatorSample, FindsACountThatWrapsBelowZero) {
  for (const std::string op : {"op=int_count", "op=int_count_in_strides"}) {
    EXPECT_EQ(replay_needle(op + " dtype=f32 shape=2147483648 mode=sample", 1)["law"], "written");
    EXPECT_EQ(replay_needle(op + " dtype=f32 shape=2147483647 mode=sample", 0)["sampled"], true);
  }
}

TEST(EmulatorSample, FindsATailThatNoBlockWrites) {
  const std::string rest = " dtype=f32 shape=4295967296 mode=sample";
  const auto detail_of = [&](const std::string& op, int status) {
    return replay_needle("op=" + op + rest, status)["detail"].get<std::string>();
  };
  EXPECT_THAT(detail_of("grid_for_an_int", 1),
              HasSubstr("block 16777215, stops at element 2147483648 of 4295967296"));
  EXPECT_THAT(detail_of("unsigned_count", 1),
              HasSubstr("block 7812, stops at element 1000000 of 4295967296"));
  for (const std::string op : {"grid_for_an_int_twin", "unsigned_count_twin"})
    EXPECT_THAT(detail_of(op, 0), HasSubstr("blocks ran"));
}

TEST(EmulatorSample, LeavesATailThatMayHoldAnything) {
  const std::string rest = " dtype=f32 dims=N:100000000 mode=sample";
  EXPECT_EQ(replay_needle("op=second_row_is_unwritten" + rest, 1)["law"], "written");
  EXPECT_EQ(replay_needle("op=second_row_is_unwritten_twin" + rest, 0)["sampled"], true);
}

TEST(EmulatorSample, BlamesNoKernelForTheBlocksThatWereLeftOut) {
  for (const std::string op : {"capped_grid_twin", "blocks_in_float_twin"}) {
    const json result = replay_needle("op=" + op + " dtype=f32 shape=4294967299 mode=sample", 0);
    EXPECT_THAT(result["detail"].get<std::string>(), HasSubstr("blocks ran"));
  }
}

// No generator makes so large a broadcast.
TEST(EmulatorSample, TheLibraryFindsEachKindOfRowPastAnInt) {
  for (const std::string operands :
       {"u8 shape=1500000001x3 b.shape=3", "f16 shape=3000000x1001 b.shape=1001",
        "f16 shape=30001x503x197 b.shape=503x1", "f16 shape=300001x5003x3 b.shape=5003x1",
        "f16 shape=30001x5003x3x5 b.shape=5003x1x5"}) {
    const json results =
        assay_json({"replay", "--backend", "emulator", "op=add mode=sample dtype=" + operands}, 0);
    EXPECT_EQ(results["results"][0]["sampled"], true) << operands;
  }
}

TEST(EmulatorSample, CutsNoRowWhoseMaximumIsUsed) {
  replay_needle("op=divide_by_the_peak dtype=f32 dims=M:40,N:9369 x.values=normal:0,4 mode=sample",
                0);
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
