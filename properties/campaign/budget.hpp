// How much a run does, and with how many workers, where the user has not said.
#pragma once

#include "fixtures/loader/loaded_subject.hpp"
#include "properties/generate/generator.hpp"

namespace assay::properties {

inline constexpr Index default_cases = 50000;

struct Budget {
  // Of the whole stream; a shard takes every `shards`th.
  std::optional<Index> cases{};
  // After which no case starts.
  std::optional<double> seconds{};
  Index shard = 0;
  Index shards = 1;
  // After which shrinking stops and cases under way are abandoned.
  std::optional<double> last_second{};

  [[nodiscard]] std::optional<Index> cases_of_this_shard() const {
    return cases ? std::optional((*cases - shard + shards - 1) / shards) : std::nullopt;
  }
};

// Fills in a budget that has neither cases nor seconds.
Budget budget_for(const Declaration& subject, Budget asked);
Mix mix_for(const Declaration& subject, fixtures::Backend backend, bool can_sample);
int jobs_for(const Declaration& subject, fixtures::Backend backend);
// The cores that this process may use.
int usable_cores();

}  // namespace assay::properties
