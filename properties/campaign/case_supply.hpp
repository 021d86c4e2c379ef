// The cases of one run: its shard of the stream, then extra ones for claims that the stream missed.
#pragma once

#include "properties/campaign/tally.hpp"

namespace assay::properties {

struct DrawnCase {
  Case test;
  Index index;  // in the stream; -1 for an extra case
  // For a case of the search.
  std::optional<Origin> origin{};
  Index number = 0;
  Index cases_before = 0;

  [[nodiscard]] bool is_extra() const { return index < 0; }
};

class CaseSupply {
 public:
  CaseSupply(const Declaration& subject, const Selection& selection, std::uint64_t seed,
             const Budget& budget, const Mix& mix);

  // The names of what a green run must have tried: the selected claims. Of a module that states
  // none, only the operations that the user named.
  [[nodiscard]] const std::vector<std::string>& required() const { return required_; }

  // With only the selected claims, and none of a module that states none.
  [[nodiscard]] const Declaration& subject() const { return subject_; }

  [[nodiscard]] bool stream_has_ended() const { return next_ >= end_; }
  DrawnCase next_of_stream();
  // One small case for each claim that has executed none, and that has had too few to be given up.
  [[nodiscard]] std::vector<DrawnCase> extra_cases(const Tally& tally) const;

 private:
  Declaration subject_;
  Generator generator_;
  std::vector<std::string> required_;
  std::uint64_t seed_;
  Index next_;
  Index step_;
  Index end_;
};

}  // namespace assay::properties
