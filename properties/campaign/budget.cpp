#include "properties/campaign/budget.hpp"

#include <sched.h>

namespace assay::properties {

using fixtures::Backend;

Budget budget_for(const Declaration& subject, Budget asked) {
  constexpr Index cases_for_a_claim = 2000;
  if (asked.cases || asked.seconds) return asked;
  // Small limits make every case count, and keep every case quick.
  asked.cases = default_cases;
  if (subject.every_claim_takes(ASSAY_LIMITS)) return asked;
  asked.cases = std::clamp<Index>(cases_for_a_claim * std::ssize(subject.claims), 10000, 250000);
  if (asked.shards > 1) return asked;  // shards must add up to the whole run
  asked.seconds = 65;
  asked.last_second = 90;
  return asked;
}

Mix mix_for(const Declaration& subject, Backend backend, bool can_sample) {
  if (subject.every_claim_takes(ASSAY_LIMITS)) return {.samples = can_sample};
  // Only real sizes reach its paths for large inputs. An emulator gets its huge ones from the
  // search.
  return {.huge_interval = backend == Backend::gpu ? 5000 : 0,
          .large_boost = backend == Backend::emulator ? 1 : 6,
          .samples = can_sample};
}

int jobs_for(const Declaration& subject, Backend backend) {
  // More contexts than this on one card only take turns.
  constexpr int most_gpu_jobs = 4;
  // Compiling takes the host far longer than the kernel takes the card.
  constexpr int most_compiling_jobs = 12;
  if (backend != Backend::gpu) return usable_cores();
  return std::min(usable_cores(), subject.any_claim_takes(ASSAY_COMPILES_ON_DEMAND)
                                      ? most_compiling_jobs
                                      : most_gpu_jobs);
}

int usable_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof(cores), &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

}  // namespace assay::properties
