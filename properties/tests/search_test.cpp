// What the search finds that the stream of cases does not, and what a run says it reached.
#include "properties/search/search.hpp"
#include "properties/case/line.hpp"
#include "properties/search/ledger.hpp"
#include "properties/tests/needles.hpp"
#include "properties/worker/worker.hpp"

namespace assay::properties {
namespace {

struct Needle {
  std::string op;
  std::string shrunk;
};

class EmulatorNeedle : public testing::TestWithParam<Needle> {};

TEST_P(EmulatorNeedle, IsFoundAndShrunkToItsThreshold) {
  const json failure = check_needle(GetParam().op, 1)["failures"][0];
  EXPECT_THAT(failure["case"].get<std::string>(), testing::ContainsRegex(GetParam().shrunk));
}

INSTANTIATE_TEST_SUITE_P(
    Emulator, EmulatorNeedle,
    testing::Values(
        Needle{"width_is_2731", "M:1,N:2731( |$)"},
        Needle{"rows_37_and_width_1237", "M:37,N:1237( |$)"}, Needle{"value_near_777", "777\\."},
        Needle{"value_is_1234_5", "1234\\.5"}, Needle{"sum_of_width_5003", "shape=5003( |$)"},
        Needle{"padding_id_50256", "V:50257,"}, Needle{"sum_of_768", "shape=768( |$)"},
        Needle{"capped_grid", "shape=262145( |$)"}, Needle{"int_index", "shape=2147483649 "},
        Needle{"int_count", "shape=2147483648 "},
        Needle{"int_index_after_a_fill", "shape=2147483649 "},
        Needle{"unsigned_index", "shape=4294967297 "},
        Needle{"grid_for_an_int", "shape=2147484161 "},
        Needle{"unsigned_count", "shape=4294967809 "}, Needle{"ids_in_a_float", "dims=N:1 "},
        Needle{"ids_in_an_int", "dims=N:1 "}, Needle{"ids_in_a_double", "9007199254740993"},
        Needle{"softmax_of_width_5120", "M:1,N:5120( |$)"},
        Needle{"keeps_its_first_length", " then "}),
    [](const auto& needle) { return needle.param.op; });

TEST(Search, CountsTheOutputsOfAnEmptyReductionAsWork) {
  const Case test = parse_line("op=sum dtype=f64 shape=0x1073741824 axes=0");
  EXPECT_GT(Ledger().cost_of(test), dearest_case);
}

TEST(EmulatorSearch, NeedsGuidanceForAConstant) {
  check_needle("width_is_2731", 0, {"--cases", "200", "--search", "sizes"});
  check_needle("width_is_2731", 1, {"--cases", "200"});
}

TEST(EmulatorSearch, FindsAMultipleOfAConstant) {
  const json failure = check_needle("sum_of_a_multiple_of_997", 1)["failures"][0];
  const std::string line = failure["case"];
  ASSERT_THAT(line, testing::ContainsRegex("shape=[0-9]+$"));
  EXPECT_EQ(std::stoll(line.substr(line.rfind('=') + 1)) % 997, 0);
}

TEST(EmulatorSearch, PassesTwinsThatMakeTheSameComparisons) {
  const json results = check_needle("width_is_2731_twin,sum_of_width_5003_twin,capped_grid_twin", 0,
                                    {"--cases", "300"});
  EXPECT_GT(results["search"]["origins"]["aim"], 0);
}

TEST(EmulatorSearch, PassesTwinsOfLostTailsAndWideIntegers) {
  check_needle("grid_for_an_int_twin,unsigned_count_twin,ids_in_a_float_twin", 0,
               {"--cases", "300"});
}

TEST(EmulatorSearch, BeginsWithEachAxisEmptyThatTheClaimAllows) {
  const Declaration library = Worker({"assay", fixtures::Backend::emulator}).greeting().declaration;
  const auto first_shapes = [&](const char* op) {
    const Claim& claim = *library.find_claim(op, DType::f32, DType::f32);
    Scales scales(false);
    Draw draw{rc::Random(1)};
    std::vector<Shape> shapes(2);
    for (Shape& shape : shapes)
      shape = scales.next(draw, library, claim, {}).test.value_or(Case{}).shape;
    return shapes;
  };
  using testing::ElementsAre;
  using testing::Gt;
  EXPECT_THAT(first_shapes("mean"), ElementsAre(Shape{3, 0}, Shape{0, 5}));
  EXPECT_THAT(first_shapes("rms_norm"),
              ElementsAre(ElementsAre(0, Gt(0)), ElementsAre(Gt(0), Gt(0))));
}

TEST(EmulatorSearch, DependsOnTheSeedAndNotOnTheWorkers) {
  const Folder folder;
  const auto run = [&](const std::string& jobs) {
    return check_needle("rows_37_and_width_1237_twin", 0,
                        {"--cases", "150", "--jobs", jobs, "--corpus", folder / jobs})["search"];
  };
  EXPECT_EQ(run("1"), run("3"));
  EXPECT_THAT(fixtures::read_file(folder / "1"), HasSubstr("M:37"));
  EXPECT_EQ(fixtures::read_file(folder / "1"), fixtures::read_file(folder / "3"));
}

TEST(EmulatorSearch, TriesEveryMisuseEarly) {
  const Declaration library = Worker({"assay", fixtures::Backend::emulator}).greeting().declaration;
  Declaration subject = library;
  subject.claims = {*library.find_claim("neg", DType::f32, DType::f32)};
  Search search({.subject = subject, .stream_cases = 50});
  Outcome novel;
  novel.verdict = Verdict::pass;
  novel.cost = millisecond;
  novel.trace.paths = {1};
  for (Index number = 0; number < 50; ++number)
    search.take_from_stream(number, parse_line("op=neg dtype=f32 shape=3x5"), novel);
  std::set<Misuse> tried{Misuse::none};
  while (const auto found = search.next()) {
    tried.insert(found->test.misuse);
    search.take_own(found->number, novel);
  }
  EXPECT_EQ(tried.size(), misuse_names.size());
}

TEST(EmulatorSearch, StartsFromItsCorpus) {
  const Folder folder;
  const Words options{"--cases", "5", "--search", "off", "--corpus"};
  const auto with = [&](const std::string& file) {
    Words words = options;
    words.push_back(file);
    return words;
  };
  check_needle("width_is_2731", 0, with(folder / "new.cases"));
  check_needle("width_is_2731", 1,
               with(folder.with("kept.cases", "op=width_is_2731 dtype=f32 dims=M:2,N:2731\n")));
}

TEST(EmulatorCoverage, NamesTheLinesThatNoCaseReached) {
  const Folder folder;
  const json coverage = check_needle("sum_of_768_twin", 0,
                                     {"--cases", "50", "--lcov", folder / "out.info"})["coverage"];
  const std::string source = ASSAY_SOURCE_DIR "/fixtures/subjects/needles/kernels.cuh";
  const std::string text = fixtures::read_file(source);
  const auto line_with = [&](std::string_view code) {
    return 1 + std::ranges::count(text.substr(0, text.find(code)), '\n');
  };
  const std::vector<std::int64_t> unreached = coverage["files"][source]["unreached"];
  const std::int64_t in_the_sum = line_with("y[blockIdx.x] = total");
  const std::int64_t in_another = line_with("table[ids[each]]");
  EXPECT_THAT(unreached, testing::Contains(in_another));
  EXPECT_THAT(unreached, testing::Not(testing::Contains(in_the_sum)));
  const std::string lcov = fixtures::read_file(folder / "out.info");
  EXPECT_THAT(lcov, HasSubstr("DA:" + std::to_string(in_the_sum) + ",1\n"));
  EXPECT_THAT(lcov, HasSubstr("DA:" + std::to_string(in_another) + ",0\n"));
}

}  // namespace
}  // namespace assay::properties
