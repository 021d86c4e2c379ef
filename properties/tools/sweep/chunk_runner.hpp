// Takes chunks of a sweep's inputs through the subject, one thread at a time.
#pragma once

#include <mutex>

#include "fixtures/loader/case_buffers.hpp"
#include "properties/tools/sweep/sweep.hpp"

namespace assay::properties {

class ChunkRunner {
 public:
  // `unplaced` is a call on one chunk, and `plan` is the subject's for it.
  ChunkRunner(const fixtures::LoadedSubject& loaded, const Sweep& sweep, const AssayCall& unplaced,
              const AssayPlan& plan);

  // Returns the subject's result. Zeros stand in for the inputs that the contract leaves out.
  std::int32_t run(Index first, const AssayContract& contract, std::vector<char>& outputs);

 private:
  [[nodiscard]] std::vector<fixtures::BufferPlan> buffer_plans(const AssayPlan& plan) const;
  [[nodiscard]] char* memory_of(std::size_t buffer) const;
  void copy(void* to, const void* from, Index bytes) const;

  const fixtures::LoadedSubject& loaded_;
  const Sweep& sweep_;
  Index count_;
  AssayCall call_;
  fixtures::CaseBuffers buffers_;
  std::mutex mutex_;
};

}  // namespace assay::properties
