// Judges a call of which the emulator ran only some blocks.
#pragma once

#include "fixtures/buffers/sample.hpp"
#include "properties/judge/guarded_call.hpp"

namespace assay::properties {

// Throws Violation, or CannotRun if no output could be judged. `instructions` are the sample's.
void judge_sample(GuardedCall& prepared, const Problem& problem,
                  const fixtures::SampleReport& sample, Index instructions, bool explains,
                  Outcome& outcome);

}  // namespace assay::properties
