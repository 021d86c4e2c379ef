// From a run's folder to a report, a replay elsewhere and a regression.
#include <fcntl.h>

#include <csignal>
#include <pugixml.hpp>
#include <thread>

#include "properties/tests/command.hpp"

namespace assay::properties {
namespace {

using fixtures::read_file;
using testing::Not;

const std::string stored = ASSAY_SOURCE_DIR "/ctest/releases/0.1.0/stored/";

Words failing_run(const std::string& out, const Words& more) {
  Words words{"check",    "--subject", faulty,   "--op", "cast,copy", "--dtype", "i32",
              "--family", "small",     "--seed", "0",    "--out",     out};
  words.insert(words.end(), more.begin(), more.end());
  return words;
}

json stored_record() { return json::parse(read_file(stored + "record-v1.json")); }

TEST(Emulator, ARecordHoldsTheCaseTheLimitsTheVersionsAndTheOutputs) {
  const Folder folder;
  assay_json(failing_run(folder / "", {"--cases", "400"}), 1);
  const std::string path = folder / "emulator-seed0-shard0of1-failure1.json";
  const json record = json::parse(read_file(path));
  EXPECT_EQ(record["case"], "op=cast dtype=i32 shape=37");
  EXPECT_EQ(record["limits"]["multiprocessors"], 132);
  EXPECT_THAT(assay({"--version"}).output, HasSubstr(record["versions"]["assay"]));
  EXPECT_EQ(record["got"].size(), 16);
  expect_output({"replay", path, "--subject", faulty}, 1, "The failure reproduces");
  expect_output({"replay", path, "--subject", "assay"}, 0, "DOES NOT REPRODUCE");
  expect_output({"replay", path}, 2, "name your copy of it");
}

TEST(Emulator, ARecordReplaysUnderItsDevicesLimits) {
  const Folder folder;
  json record = stored_record();
  record.update({{"subject", "assay"},
                 {"case", "op=sum dtype=f32 shape=90000 values=normal:0,1"},
                 {"multiprocessors", 1},
                 {"limits", {{"max_shared_bytes", 65536}}}});
  const json result =
      assay_json({"replay", folder.with("t4.json", record.dump())}, 0)["results"][0];
  EXPECT_EQ(result["case"], "op=sum dtype=f32 shape=90000 values=normal:0,1 sms=1 shared=65536");
  EXPECT_EQ(result["reproduced"], false);
}

TEST(Emulator, SavingKeepsWhatTheFileHadAndAddsALineOnce) {
  const Folder folder;
  const std::string file = folder.with("kept.cases", "op=sum dtype=f32 shape=3 # no newline");
  for (const int saved : {1, 0})
    EXPECT_EQ(assay_json({"save", stored + "record-v1.json", "--to", file}, 0)["saved"], saved);
  EXPECT_EQ(assay_json({"replay", file}, 0)["results"].size(), 2);
  assay_json({"save", stored + "record-v1.json", "--expected", "--to", folder / "known"}, 0);
  EXPECT_THAT(read_file(folder / "known"), HasSubstr(" fails="));
}

TEST(Emulator, TheLibrarysOwnOperationsAreSavedWithoutNamingIt) {
  const Folder folder;
  json record = stored_record();
  record.update({{"subject", "assay"}, {"case", "op=rms_norm dtype=f16 dims=M:2,N:8"}});
  const std::string file = folder / "kept.cases";
  EXPECT_EQ(assay_json({"save", folder.with("norm.json", record.dump()), "--to", file}, 0)["saved"],
            1);
  // The file now has an operation that only the library defines.
  EXPECT_EQ(assay_json({"save", "op=sum dtype=f32 shape=3", "--to", file}, 0)["saved"], 1);
  expect_output({"save", "op=rms_norm dtype=f16 dims=M:2,K:8", "--to", file}, 2, "one of M, N");
  EXPECT_EQ(assay_json({"replay", file}, 0)["results"].size(), 2);
}

TEST(Emulator, AKilledRunKeepsItsFailures) {
  const Folder folder;
  Words words = failing_run(folder / "", {"--time", "600", "--backend", "emulator"});
  words.insert(words.begin(), program);
  const pid_t run = fixtures::spawn(words, {});
  const std::string results = folder / "emulator-seed0-shard0of1.json";
  // The first failure may be written before any copy has run, which would be a second gap.
  const auto has_tried_both = [&] {
    if (!std::filesystem::exists(results)) return false;
    const json so_far = json::parse(read_file(results));
    return !so_far["failures"].empty() && so_far.value("/claims/copy/pass"_json_pointer, 0) > 0;
  };
  for (int waits = 0; waits < 6000 && !has_tried_both(); ++waits)
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  kill(run, SIGKILL);
  fixtures::wait_for(run);
  const json group = assay_json({"report", folder / "", "--out", folder / ""}, 1)["groups"][0];
  EXPECT_EQ(group["gaps"], json::array({"shard 0/1 of seed 0 did not finish"}));
  EXPECT_FALSE(group["failures"].empty());
  expect_output({"replay", results, "--subject", faulty}, 1, "The failure reproduces");
}

TEST(Emulator, AReportAddsShardsUpAndMissesNone) {
  const Folder folder;
  const auto run = [&](const char* shard, const char* out) {
    return assay_json(
        {"check", "--seed", "2", "--cases", "300", "--shard", shard, "--out", folder / out}, 0);
  };
  const auto report = [&](const char* of, int status) {
    return assay_json({"report", folder / of, folder / of, "--out", folder / "page.html"},
                      status)["groups"][0];
  };
  run("0/1", "whole");
  run("1/3", "parts/b");
  EXPECT_EQ(report("parts", 77)["gaps"],
            json({"shard 0/3 of seed 2 is missing", "shard 2/3 of seed 2 is missing"}));
  run("0/3", "parts/a");
  run("2/3", "parts/a");
  const json parts = report("parts", 0);
  EXPECT_EQ(parts["operations"], report("whole", 0)["operations"]);
  EXPECT_EQ(parts["totals"]["emulated"], 300);
  EXPECT_EQ(parts["totals"]["passed"], 0);
  EXPECT_THAT(read_file(folder / "page.html"),
              testing::AllOf(HasSubstr("<svg"), HasSubstr("Nothing ran on a GPU")));
  expect_output({"report", folder / "whole", folder.with("cut.json", "{\"shard\":"), "--out",
                 folder / "page.html"},
                2, "cut.json");
}

TEST(Emulator, TextFromFilesStaysText) {
  const Folder folder;
  const std::string nasty =
      "</pre><script>alert(1)</script>]]> \"' $(echo run) `id` \x1b[2J\n::error::\x01";
  json results = json::parse(read_file(stored + "results-v1.json"));
  for (const char* key : {"subject", "device"}) results[key] = nasty;
  results["failures"][0].update(
      {{"detail", nasty}, {"case", "op=cast " + nasty}, {"replay", "rm -r ."}});
  const Captured printed = assay({"report", folder.with("run.json", results.dump()), "--out",
                                  folder / "page.html", "--junit", folder / "junit.xml"});
  for (const std::string& text :
       {printed.output, read_file(folder / "page.html"), read_file(folder / "junit.xml")}) {
    EXPECT_THAT(text, Not(testing::AnyOf(HasSubstr("\x1b"), HasSubstr("\x01"),
                                         HasSubstr("\n::error"), HasSubstr("rm -r"))));
  }
  for (const char* file : {"page.html", "junit.xml"}) {
    pugi::xml_document document;
    ASSERT_TRUE(document.load_file((folder / file).c_str())) << file;
    EXPECT_TRUE(document.select_nodes("//script").empty());
    EXPECT_FALSE(document.select_nodes("//*[contains(text(), '<script>')]").empty()) << file;
  }
  const json report = assay_json({"report", folder / "run.json", "--out", folder / "page.html"}, 1);
  const std::string command = report["groups"][0]["failures"][0]["replay"];
  EXPECT_THAT(
      run_and_capture({"bash", "-c", "assay() { printf '%s|' \"$@\"; }; " + command}).output,
      testing::EndsWith("|" + nasty + "|op=cast " + nasty + "|"));
}

TEST(Emulator, ARecordOfALaterVersionIsRefused) {
  const Folder folder;
  expect_output({"replay", folder.with("later.json", "{\"version\": 2, \"subject\": \"assay\"}")},
                2, "newer assay");
}

}  // namespace
}  // namespace assay::properties
