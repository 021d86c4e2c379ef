// What every kind of timing does with a subject before it measures.
#pragma once

#include <functional>

#include "properties/contract/declaration.hpp"
#include "properties/tools/bench/timing.hpp"

namespace assay::properties {

// What `measure` throws becomes the verdict.
Timing attempt(const fixtures::LoadedSubject& loaded, const Workload& workload,
               const std::function<void(Timing&)>& measure);

// These are for `measure`, and throw.
Case as_claimed_by(const Declaration& subject, const Case& workload);
AssayPlan plan_for(const fixtures::LoadedSubject& loaded, const AssayCall& unplaced);

}  // namespace assay::properties
