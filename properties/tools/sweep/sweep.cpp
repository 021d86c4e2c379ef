#include "properties/tools/sweep/sweep.hpp"

#include <atomic>
#include <cstring>
#include <mutex>
#include <thread>

#include "fixtures/loader/case_buffers.hpp"
#include "fixtures/system/errors.hpp"
#include "properties/judge/call.hpp"
#include "properties/tools/sweep/value_judge.hpp"
#include "reference/catalogue/functions.hpp"

namespace assay::properties {
namespace {

constexpr Index chunk_inputs = Index{1} << 20;

// Takes chunks of inputs through the subject, one thread at a time.
class ChunkRunner {
 public:
  ChunkRunner(const fixtures::LoadedSubject& loaded, const Sweep& sweep, Index count)
      : loaded_(loaded), sweep_(sweep), count_(count), buffers_(loaded, plans()) {
    Case test = sweep.case_at(0);
    test.shape = {count};
    call_ = unplaced_call(test, resolve(test), loaded.device.multiprocessors);
    for (int input = 0; input < sweep.op->inputs; ++input)
      call_.inputs[input].data = buffers_.origin(input);
    call_.output.data = buffers_.origin(buffers_.size() - 1);
    call_.stream = loaded.stream();
    buffers_.reset(0xff);
    buffers_.hand_over({.multiprocessors = loaded.device.multiprocessors});
  }

  // Returns the subject's result.
  std::int32_t run(Index first, std::vector<char>& outputs) {
    const auto size = static_cast<std::size_t>(size_of(sweep_.dtype));
    std::array<std::vector<char>, 2> operands;
    for (int input = 0; input < sweep_.op->inputs; ++input) {
      operands[input].resize(count_ * size + sizeof(reference::Bits));
      for (Index each = 0; each < count_; ++each) {
        const reference::Bits bits = sweep_.operand_bits(first + each, input);
        std::memcpy(&operands[input][each * size], &bits, sizeof(bits));
      }
    }
    const std::lock_guard lock(mutex_);
    for (int input = 0; input < sweep_.op->inputs; ++input) {
      copy(memory_of(input), operands[input].data(), count_ * size_of(sweep_.dtype));
    }
    AssayMessage message{};
    const std::int32_t result = loaded_.subject->run(&call_, &message);
    if (loaded_.emulator != nullptr) buffers_.collect();
    copy(outputs.data(), memory_of(buffers_.size() - 1), count_ * size_of(sweep_.output));
    return result;
  }

 private:
  [[nodiscard]] std::vector<fixtures::BufferPlan> plans() const {
    std::vector<fixtures::BufferPlan> all(sweep_.op->inputs,
                                          {"an input", {{count_}, {1}, 0, size_of(sweep_.dtype)}});
    all.push_back({"the output", {{count_}, {1}, 0, size_of(sweep_.output)}, nullptr, true});
    return all;
  }

  // An emulator's kernels may have another address for it.
  [[nodiscard]] char* memory_of(std::size_t buffer) const {
    return buffers_.buffer(buffer).base() + buffers_.plan(buffer).origin_byte();
  }

  void copy(void* to, const void* from, Index bytes) const {
    if (loaded_.gpu != nullptr) return loaded_.gpu->copy(to, from, bytes);
    std::memcpy(to, from, static_cast<std::size_t>(bytes));
  }

  const fixtures::LoadedSubject& loaded_;
  const Sweep& sweep_;
  Index count_;
  fixtures::CaseBuffers buffers_;
  AssayCall call_{};
  std::mutex mutex_;
};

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
  for (const DType dtype : {DType::f16, DType::bf16, DType::f32}) {
    if (!allows(selection.dtypes, dtype) || (dtype == DType::f32 && !full)) continue;
    for (const reference::SharedOperation& shared : catalogue.operations()) {
      const reference::Operation& op = *shared;
      const reference::Function* const function = reference::find_function(op.name);
      if (op.is_users || function == nullptr || function->in_double == nullptr ||
          !allows(selection.operations, op.name) ||
          (op.inputs > 1 && !(full && dtype == DType::f16)))
        continue;
      for (const DType output : reference::basic_dtypes) {
        const bool is_cast = op.gives == reference::Gives::any_dtype;
        const bool is_exact_widening = dtype == DType::f32 && output == DType::f64;
        if (is_cast ? output != dtype && !is_exact_widening : output == dtype)
          sweeps.push_back({shared, dtype, output});
      }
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
  const Index count = std::min(sweep.inputs(), chunk_inputs);
  ChunkRunner runner(loaded, sweep, count);
  std::atomic<Index> next = 0;
  std::mutex mutex;
  SweepResult total;
  std::exception_ptr error;
  const auto work = [&] {
    std::vector<char> outputs(static_cast<std::size_t>(count) * size_of(sweep.output) +
                              sizeof(reference::Bits));
    for (Index first = 0; (first = next.fetch_add(count)) < sweep.inputs();) {
      const std::int32_t result = runner.run(first, outputs);
      const SweepResult part = result == ASSAY_OK
                                   ? judge_values(sweep, first, count, outputs.data())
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
