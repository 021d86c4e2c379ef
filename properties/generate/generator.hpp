// The stream of generated cases.
#pragma once

#include "properties/generate/selection.hpp"

namespace assay::properties {

// How often the costly families come.
struct Mix {
  // The cases from one huge one to the next, among other families; 0 for none.
  Index huge_interval = 50000;
  // How many times their usual share the large cases get.
  int large_boost = 1;
  // Cases with a huge output run only a sample of their blocks.
  bool samples = false;
};

class Generator {
 public:
  struct Target {
    reference::SharedOperation op;
    DType dtype;
    // The outputs of its casts to or from fp8, which are drawn only for a subject that claims them.
    std::vector<DType> fp8_casts{};
  };

  // Throws BadInput if the subject does not claim what is selected.
  Generator(Declaration subject, const Selection& selection, std::uint64_t seed,
            const Mix& mix = {});

  // Depends on nothing but the constructor's arguments and the index, so shards need no
  // coordination.
  [[nodiscard]] Case at(Index index) const;

 private:
  [[nodiscard]] Case drawn(Index index, const std::vector<Family>& families,
                           const std::vector<Target>& targets, bool is_scheduled) const;
  [[nodiscard]] std::optional<Case> within_claims(const Case& test) const;
  [[nodiscard]] Case with_new_values(Index index) const;

  Declaration subject_;
  std::vector<Family> families_;  // each as often as its weight
  std::vector<Target> targets_;   // likewise
  // For the huge cases among the others, which come from each list in turn.
  std::array<std::vector<Target>, 2> huge_targets_;
  Index huge_interval_ = 0;
  bool revisits_;
  bool samples_;
  std::uint64_t seed_;
};

}  // namespace assay::properties
