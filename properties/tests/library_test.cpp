// What the library must pass besides the laws on generated cases.
#include <set>

#include "properties/case/case_file.hpp"
#include "properties/case/values.hpp"
#include "properties/judge/call.hpp"
#include "properties/judge/signature_arguments.hpp"
#include "properties/tests/backends.hpp"
#include "properties/tools/sweep/sweep.hpp"

namespace assay::properties {
namespace {

class Library : public OnBackend {
 protected:
  // Those with 2^28 elements or more, or the others.
  static void replay_regressions(bool huge) {
    Worker worker(settings_on(GetParam()));
    const Catalogue catalogue = worker.greeting().declaration.catalogue;
    int replayed = 0;
    std::string lack;
    for (const auto& file :
         std::filesystem::directory_iterator(ASSAY_SOURCE_DIR "/fixtures/regressions")) {
      for_each_case_in(file, catalogue, [&](const Case& test) {
        if ((resolve(test).count >= Index{1} << 28) != huge) return;
        const Outcome outcome = worker.run(test);
        if (outcome.verdict == Verdict::skipped) {
          lack = outcome.detail;
        } else {
          EXPECT_EQ(name_of(outcome.verdict), "pass") << to_line(test) << "\n" << outcome.detail;
        }
        ++replayed;
      });
    }
    EXPECT_GT(replayed, 0);
    if (!lack.empty() && !HasFailure()) GTEST_SKIP() << "a case " << lack;
  }
};

TEST_P(Library, PassesItsRegressions) { replay_regressions(false); }

TEST_P(Library, PassesItsHugeRegressions) { replay_regressions(true); }

TEST_P(Library, DoesNotKeepTheLimitsOfAnEarlierCase) {
  const auto digest_of = [](const std::string& line) {
    return Worker(settings_on(GetParam())).run(parse_line(line)).digest;
  };
  const std::string line = "op=softmax dtype=f32 shape=720x17 axes=0 block=32 grain=1";
  EXPECT_EQ(digest_of("op=add dtype=f32 shape=5 shared=49152 then " + line), digest_of(line));
}

TEST_P(Library, IsWithinOneUlpOfMpfrOnEveryHalfAndFp8) {
  const fixtures::LoadedSubject loaded = load_subject("assay", GetParam());
  const std::vector<Sweep> sweeps = sweeps_for({}, false);
  EXPECT_GE(sweeps.size(), 2 * (13 + 10) + 2 * 4);
  for (const Sweep& sweep : sweeps) {
    const SweepResult result = run_sweep(loaded, sweep, 1);
    EXPECT_EQ(result.inputs, is_fp8(sweep.dtype) ? 256 : 65536);
    EXPECT_EQ(result.failures, 0) << to_line(sweep.case_at(result.first_failure));
  }
}

TEST_P(Library, CastsEveryFp8Code) {
  Worker worker(settings_on(GetParam()));
  for (const std::string narrow : {"e4m3", "e5m2"}) {
    Case test = parse_line("op=cast shape=4000 values=bits dtype=" + narrow);
    const std::vector<reference::Bits> codes = table_of(test, resolve(test).inputs[0], 0);
    ASSERT_EQ(std::set(codes.begin(), codes.end()).size(), 256);
    for (const DType wide : {DType::f16, DType::bf16, DType::f32, DType::f64}) {
      test.out_dtype = wide;
      EXPECT_EQ(name_of(worker.run(test).verdict), "pass") << to_line(test);
    }
  }
}

TEST_P(Library, RoundsOnceOnAndBesideEveryTieOfFp8) {
  Worker worker(settings_on(GetParam()));
  for (const DType narrow : {DType::e4m3, DType::e5m2}) {
    for (const DType wide : {DType::f16, DType::bf16, DType::f32, DType::f64}) {
      Case test = parse_line("op=cast dtype=f32 shape=1 values=list:0");
      test.dtype = wide;
      test.out_dtype = narrow;
      std::vector<Real>& values = test.inputs[0].values.arguments;
      for (reference::Bits code = 0; code <= encode(narrow, largest(narrow)); ++code) {
        const Real tie = decode(narrow, code) + ulp_at(narrow, decode(narrow, code)) / 2;
        for (const int steps : {-1, 0, 1})
          values.insert(values.end(),
                        {step_outwards(wide, tie, steps), step_outwards(wide, -tie, steps)});
      }
      test.shape = {std::ssize(values)};
      const Outcome outcome = worker.run(test);
      EXPECT_EQ(name_of(outcome.verdict), "pass") << name_of(narrow) << ": " << outcome.detail;
    }
  }
}

ASSAY_ON_BOTH_BACKENDS(Library);

// What decides which compiled kernels a case launches, besides its operation and dtype.
std::string kind_of_plan(const fixtures::LoadedSubject& loaded, const Case& test,
                         const Problem& problem) {
  AssayCall call = unplaced_call(test, problem, loaded.device.multiprocessors);
  std::optional<SignatureArguments> arguments;
  if (test.op->signature) call.arguments = arguments.emplace(test, problem).view();
  loaded.emulator->begin({}, {.multiprocessors = static_cast<int>(call.limits.multiprocessors),
                              .shared_bytes = call.max_shared_bytes});
  AssayPlan plan{};
  AssayMessage message{};
  if (loaded.subject->plan(&call, &plan, &message) != ASSAY_OK) return "refused";
  std::string kind(name_of(problem.output_dtype));
  for (const AssayLaunch& launch : std::span(plan.launches).first(plan.launch_count))
    kind += std::string(launch.kernel) + (launch.elements_per_item > 1 ? " in packs " : " ");
  return kind;
}

TEST(Emulator, TheGeneratorsReachEveryOperationAndEveryCompiledKernel) {
  const fixtures::LoadedSubject loaded = load_subject("assay", Backend::emulator);
  const auto never_launched = [&] {
    std::vector<std::string> names;
    for (const auto& [name, launches] : loaded.emulator->launches_by_kernel()) {
      if (launches == 0) names.push_back(name);
    }
    return names;
  };
  const Declaration library = read_declaration(*loaded.subject);
  const std::size_t compiled = never_launched().size();
  ASSERT_GT(compiled, reference::built_in_operations().size());
  // Some kernels take only one case in a hundred. Planning is cheap, so many cases are planned, and
  // those with a new kind of plan are run.
  const auto run_each_kind = [&](const std::string& op, DType dtype, Family family, Index cases,
                                 std::set<std::string>& kinds) {
    const Generator generator(library, {{op}, {dtype}, {family}}, 0);
    for (Index index = 0; index < cases; ++index) {
      const Case test = generator.at(index);
      const Problem problem = resolve(test);
      if (!kinds.insert(kind_of_plan(loaded, test, problem)).second) continue;
      ASSERT_EQ(name_of(judge(loaded, library, test, problem).verdict), "pass") << to_line(test);
    }
  };
  // Few small rows outgrow the registers, and none outgrows shared memory.
  const std::set<std::string> rowwise{"softmax", "log_softmax", "layer_norm", "rms_norm"};
  for (const reference::SharedOperation& op : library.catalogue.operations()) {
    // A cast has its kernels again for each dtype of the output.
    const bool is_cast = op->gives == reference::Gives::any_dtype;
    const Index cases = is_cast ? 10000 : !op->signature && op->is_elementwise() ? 500 : 3000;
    for (const DType dtype : reference::all_dtypes) {
      if (!op->dtypes.has(dtype) || (op->signature && !library.find_claim(op->name, dtype, dtype)))
        continue;
      std::set<std::string> kinds;
      run_each_kind(op->name, dtype, Family::small, cases, kinds);
      if (rowwise.contains(op->name)) run_each_kind(op->name, dtype, Family::large, cases, kinds);
    }
  }
  EXPECT_EQ(never_launched(), std::vector<std::string>{}) << "of " << compiled;
}

TEST(Gpu, CorrectlyRoundedOperationsGiveTheEmulatorsBits) {
  if (const auto obstacle = obstacle_to(Backend::gpu)) GTEST_SKIP() << *obstacle;
  Selection selection{.families = {Family::small, Family::large}};
  for (const char* name : {"cast", "add", "sub", "mul", "div", "sqrt", "fma", "sum", "prod", "mean",
                           "var", "norm2", "max", "argmin", "sum_sqdiff", "dot"}) {
    selection.operations.emplace_back(name);
  }
  Worker gpu(settings_on(Backend::gpu));
  const Generator generator(gpu.greeting().declaration, selection, 0);
  Worker emulator(settings_on(Backend::emulator));
  for (Index index = 0; index < 10000; ++index) {
    Case test = generator.at(index);
    test.atomic = false;
    if (test.limits.sms == 0) test.limits.sms = gpu.greeting().device.multiprocessors;
    emulator.submit(test);
    const Outcome real = gpu.run(test);
    ASSERT_EQ(name_of(real.verdict), "pass") << to_line(test);
    ASSERT_EQ(emulator.receive().digest, real.digest) << to_line(test);
  }
}

}  // namespace
}  // namespace assay::properties
