#include "properties/tools/sweep/chunk_runner.hpp"

#include <cstring>

#include "properties/tools/sweep/value_judge.hpp"

namespace assay::properties {

ChunkRunner::ChunkRunner(const fixtures::LoadedSubject& loaded, const Sweep& sweep,
                         const AssayCall& unplaced, const AssayPlan& plan)
    : loaded_(loaded),
      sweep_(sweep),
      count_(unplaced.output.shape[0]),
      call_(unplaced),
      buffers_(loaded, buffer_plans(plan)) {
  for (int input = 0; input < sweep.op->inputs; ++input)
    call_.inputs[input].data = buffers_.origin(input);
  call_.output.data = buffers_.origin(sweep.op->inputs);
  call_.workspace = buffers_.origin(buffers_.size() - 1);
  call_.workspace_bytes = plan.workspace_bytes;
  call_.stream = loaded.stream();
  buffers_.reset(0xff);
  buffers_.hand_over({.multiprocessors = loaded.device.multiprocessors});
}

std::int32_t ChunkRunner::run(Index first, const AssayContract& contract,
                              std::vector<char>& outputs) {
  const auto size = static_cast<std::size_t>(size_of(sweep_.dtype));
  const int inputs = sweep_.op->inputs;
  std::array<std::vector<char>, 2> operands;
  for (int input = 0; input < inputs; ++input) {
    operands[input].resize(count_ * size + sizeof(reference::Bits));
    for (Index each = 0; each < count_; ++each) {
      const reference::Bits bits =
          is_claimed(sweep_, contract, first + each) ? sweep_.operand_bits(first + each, input) : 0;
      std::memcpy(&operands[input][each * size], &bits, sizeof(bits));
    }
  }
  const std::lock_guard lock(mutex_);
  for (int input = 0; input < inputs; ++input)
    copy(memory_of(input), operands[input].data(), count_ * size_of(sweep_.dtype));
  AssayMessage message{};
  const bool needs_fences = loaded_.gpu != nullptr && (contract.takes & ASSAY_GRAPHS) == 0;
  if (needs_fences) loaded_.gpu->wait_for_every_stream();
  const std::int32_t result = loaded_.subject->run(&call_, &message);
  if (needs_fences) loaded_.gpu->wait_for_every_stream();
  if (loaded_.emulator != nullptr) buffers_.collect();
  copy(outputs.data(), memory_of(inputs), count_ * size_of(sweep_.output));
  return result;
}

std::vector<fixtures::BufferPlan> ChunkRunner::buffer_plans(const AssayPlan& plan) const {
  std::vector<fixtures::BufferPlan> all(sweep_.op->inputs,
                                        {"an input", {{count_}, {1}, 0, size_of(sweep_.dtype)}});
  all.push_back({"the output", {{count_}, {1}, 0, size_of(sweep_.output)}, nullptr, true});
  all.push_back(
      {"the workspace", {{static_cast<Index>(plan.workspace_bytes)}, {1}}, nullptr, true, true});
  return all;
}

// An emulator's kernels may have another address for it.
char* ChunkRunner::memory_of(std::size_t buffer) const {
  return buffers_.buffer(buffer).base() + buffers_.plan(buffer).origin_byte();
}

void ChunkRunner::copy(void* to, const void* from, Index bytes) const {
  if (loaded_.gpu != nullptr) return loaded_.gpu->copy(to, from, bytes);
  std::memcpy(to, from, static_cast<std::size_t>(bytes));
}

}  // namespace assay::properties
