// What `assay bench` can do with no GPU.
#include <fcntl.h>
#include <sys/wait.h>

#include <csignal>

#include "properties/tests/command.hpp"

namespace assay::properties {
namespace {

TEST(Emulator, BenchShowsTheLaunchesOfEachWorkload) {
  const json plans = assay_json({"bench", "--plans", "op=copy dtype=f32 shape=1048576", "cols_255",
                                 "op=rms_norm dtype=bf16 dims=M:4096,N:1024"},
                                0)["plans"];
  ASSERT_EQ(plans.size(), 3);
  const json& copy = plans[0]["launches"].at(0);
  EXPECT_EQ(copy["kernel"], "map_dense");
  EXPECT_EQ(1048576 % (copy["blocks"].get<int>() * copy["threads"].get<int>()), 0);
  EXPECT_EQ(plans[1]["launches"].at(1)["kernel"], "finish_partials");
  EXPECT_THAT(plans[2]["launches"].at(0)["kernel"], testing::StartsWith("rowwise"));
  expect_output({"bench", "--plans", "--survey", "9"}, 0, "9 plans: the median takes");
}

TEST(Emulator, BenchPlansOnlyWhatOneSubjectClaims) {
  expect_output({"bench", "--plans", "--subject", faulty, "sum_f32"}, 77,
                "not timed (unsupported)");
  expect_output({"bench", "--plans", "--subject", "assay,cub"}, 2, "takes one subject");
  expect_output({"bench", "--plans", "--subject", "numpy"}, 2, "needs a compiled subject");
}

TEST(Emulator, AnInterruptedBenchKeepsWhatItHasTimed) {
  constexpr int workloads = 5000;
  const Folder folder;
  const int results = open((folder / "results").c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
  std::array<int, 2> text{};
  ASSERT_EQ(pipe2(text.data(), O_CLOEXEC), 0);
  const pid_t run = fixtures::spawn({program, "bench", "--plans", "--backend", "emulator", "--json",
                                     "--survey", std::to_string(workloads)},
                                    {{results, STDOUT_FILENO}, {text[1], STDERR_FILENO}});
  close(results);
  close(text[1]);
  // The pipe holds only a part of the text, so the run cannot end before the signal.
  std::string seen;
  bool is_signalled = false;
  for (char letter = 0; read(text[0], &letter, 1) == 1;) {
    seen += letter;
    if (!is_signalled && seen.ends_with("on the host")) is_signalled = kill(run, SIGTERM) == 0;
  }
  close(text[0]);
  EXPECT_EQ(WTERMSIG(fixtures::wait_for(run)), SIGTERM);
  EXPECT_THAT(seen, HasSubstr("GAP: the run was interrupted"));
  const json document = json::parse(fixtures::read_file(folder / "results"));
  EXPECT_EQ(document["complete"], false);
  EXPECT_GT(document["plans"].size(), 0);
  EXPECT_LT(document["plans"].size(), workloads);
}

}  // namespace
}  // namespace assay::properties
