#include "properties/tools/sweep/sweep.hpp"

#include <atomic>
#include <bit>
#include <mutex>
#include <thread>

#include "fixtures/system/errors.hpp"
#include "properties/contract/declaration.hpp"
#include "properties/judge/call.hpp"
#include "properties/tools/sweep/chunk_runner.hpp"
#include "properties/tools/sweep/value_judge.hpp"
#include "reference/catalogue/functions.hpp"

namespace assay::properties {
namespace {

constexpr Index chunk_inputs = Index{1} << 20;

std::vector<DType> outputs_of(const reference::Operation& op, DType dtype) {
  if (op.gives != reference::Gives::any_dtype) return {dtype};
  if (is_fp8(dtype)) return {DType::f16, DType::bf16, DType::f32, DType::f64};
  std::vector<DType> outputs(reference::basic_dtypes.begin(), reference::basic_dtypes.end());
  outputs.insert(outputs.end(), {DType::e4m3, DType::e5m2});
  std::erase(outputs, dtype);
  if (dtype == DType::f32) std::erase(outputs, DType::f64);  // exact, and 32 GiB to judge
  return outputs;
}

// A power of two, so that it divides the sweep.
Case chunk_under(const AssayContract& contract, const Sweep& sweep) {
  Case chunk = sweep.case_at(0);
  chunk.shape = {static_cast<Index>(std::bit_floor(static_cast<std::uint64_t>(
      std::min({sweep.inputs(), chunk_inputs, contract.max_elements}))))};
  return chunk;
}

void merge(SweepResult& total, const SweepResult& part) {
  if (part.failures > 0 && (total.failures == 0 || part.first_failure < total.first_failure)) {
    total.first_failure = part.first_failure;
  }
  if (std::pair(part.worst_ulps, -part.worst_at) > std::pair(total.worst_ulps, -total.worst_at)) {
    total.worst_ulps = part.worst_ulps;
    total.worst_at = part.worst_at;
  }
  total.inputs += part.inputs;
  total.failures += part.failures;
  if (total.failures > 0) total.verdict = Verdict::fail;
}

}  // namespace

Case Sweep::case_at(Index index) const {
  Case test;
  test.op = op;
  test.dtype = dtype;
  test.shape = {1};
  if (output != op->default_output(dtype)) test.out_dtype = output;
  for (int input = 0; input < op->inputs; ++input) {
    test.inputs[input].values = {RecipeKind::constant, {decode(dtype, operand_bits(index, input))}};
  }
  return test;
}

std::vector<Sweep> sweeps_for(const Selection& selection, bool full,
                              const reference::Catalogue& catalogue) {
  std::vector<Sweep> sweeps;
  for (const DType dtype : {DType::f16, DType::bf16, DType::e4m3, DType::e5m2, DType::f32}) {
    if (!allows(selection.dtypes, dtype) || (dtype == DType::f32 && !full)) continue;
    for (const reference::SharedOperation& shared : catalogue.operations()) {
      const reference::Operation& op = *shared;
      const reference::Function* const function = reference::find_function(op.name);
      if (op.is_users || function == nullptr || function->in_double == nullptr ||
          !op.dtypes.has(dtype) || !allows(selection.operations, op.name) ||
          (op.inputs > 1 && !(full && dtype == DType::f16)))
        continue;
      for (const DType output : outputs_of(op, dtype)) sweeps.push_back({shared, dtype, output});
    }
  }
  const auto require = [&](std::string_view name, const auto& has_it) {
    if (std::ranges::none_of(sweeps, has_it))
      throw fixtures::BadInput(std::string(name) +
                               " is in none of these sweeps; those of 2^32 inputs need --full");
  };
  for (const std::string& op : selection.operations)
    require(op, [&](const Sweep& sweep) { return sweep.op->name == op; });
  for (const DType dtype : selection.dtypes)
    require(name_of(dtype), [&](const Sweep& sweep) { return sweep.dtype == dtype; });
  return sweeps;
}

SweepResult run_sweep(const fixtures::LoadedSubject& loaded, const Sweep& sweep, int threads,
                      const std::function<void(Index)>& on_progress) {
  const Declaration declaration = read_declaration(*loaded.subject);
  const Claim* const claim = declaration.find_claim(sweep.op->name, sweep.dtype, sweep.output);
  if (claim == nullptr) return {Verdict::unsupported};
  const Case chunk = chunk_under(claim->contract, sweep);
  const Index count = chunk.shape[0];
  const AssayCall call = unplaced_call(chunk, resolve(chunk), loaded.device.multiprocessors);
  AssayPlan plan{};
  AssayMessage message{};
  const std::int32_t planned = loaded.subject->plan(&call, &plan, &message);
  if (planned == ASSAY_UNSUPPORTED) return {Verdict::unsupported};
  if (planned != ASSAY_OK) return {Verdict::fail, count, count};

  ChunkRunner runner(loaded, sweep, call, plan);
  std::atomic<Index> next = 0;
  std::mutex mutex;
  SweepResult total;
  std::exception_ptr error;
  const auto work = [&] {
    std::vector<char> outputs(static_cast<std::size_t>(count) * size_of(sweep.output) +
                              sizeof(reference::Bits));
    for (Index first = 0; (first = next.fetch_add(count)) < sweep.inputs();) {
      const std::int32_t result = runner.run(first, claim->contract, outputs);
      const SweepResult part =
          result == ASSAY_OK ? judge_values(sweep, claim->contract, first, count, outputs.data())
                             : SweepResult{Verdict::fail, count, count, first};
      const std::lock_guard lock(mutex);
      if (result == ASSAY_UNSUPPORTED) {
        total.verdict = Verdict::unsupported;
        return;
      }
      merge(total, part);
      if (on_progress) on_progress(total.inputs);
    }
  };
  {
    std::vector<std::jthread> pool(
        static_cast<std::size_t>(std::min<Index>(threads, sweep.inputs() / count)));
    for (std::jthread& thread : pool) {
      thread = std::jthread([&] {
        try {
          work();
        } catch (...) {
          const std::lock_guard lock(mutex);
          error = std::current_exception();
        }
      });
    }
  }
  if (error) std::rethrow_exception(error);
  return total;
}

}  // namespace assay::properties
