// Exhaustive value sweeps: every bit pattern of the inputs through one operation.
#pragma once

#include <functional>

#include "fixtures/loader/loaded_subject.hpp"
#include "properties/generate/selection.hpp"
#include "properties/judge/outcome.hpp"

namespace assay::properties {

struct Sweep {
  reference::SharedOperation op;
  DType dtype;
  DType output;

  [[nodiscard]] Index inputs() const { return Index{1} << (8 * size_of(dtype) * op->inputs); }
  // The bits of each operand for the sweep's `index`th input.
  [[nodiscard]] reference::Bits operand_bits(Index index, int operand) const {
    const int width = 8 * size_of(dtype);
    return static_cast<reference::Bits>(index) >> (width * operand) &
           ((reference::Bits{1} << width) - 1);
  }
  // A case of that input alone.
  [[nodiscard]] Case case_at(Index index) const;
};

struct SweepResult {
  Verdict verdict = Verdict::pass;
  Index inputs = 0;
  Index failures = 0;
  Index first_failure = 0;
  // From the exact result, in units of the output's spacing there.
  double worst_ulps = 0;
  Index worst_at = 0;
};

// The sweeps of 8 and 16 bits, and with `full` those of 2^32 inputs. Throws BadInput if a selected
// operation or dtype has none.
std::vector<Sweep> sweeps_for(const Selection& selection, bool full,
                              const reference::Catalogue& catalogue = {});

SweepResult run_sweep(const fixtures::LoadedSubject& loaded, const Sweep& sweep, int threads,
                      const std::function<void(Index done)>& on_progress = {});

}  // namespace assay::properties
