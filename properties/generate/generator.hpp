// The stream of generated cases.
#pragma once

#include "properties/contract/declaration.hpp"

namespace assay::properties {

enum class Family : std::uint8_t { small, large, span, plan, misuse, huge };
inline constexpr std::array<std::string_view, 6> family_names{"small", "large",  "span",
                                                              "plan",  "misuse", "huge"};

// An empty list allows everything.
struct Selection {
  std::vector<const reference::Operation*> operations{};
  std::vector<DType> dtypes{};
  std::vector<Family> families{};
  // Most cases are fitted to these. The others stay as drawn, to show what is not claimed.
  std::vector<Claim> claims{};
  // The cases from one huge one to the next, among other families; 0 for none.
  Index huge_interval = 50000;
  // How many times their usual share the large cases get.
  int large_boost = 1;
};

template <class T>
bool allows(const std::vector<T>& selected, T value) {
  return selected.empty() || std::find(selected.begin(), selected.end(), value) != selected.end();
}

class Generator {
 public:
  struct Target {
    const reference::Operation* op;
    DType dtype;
  };

  // Throws BadInput if no selected operation takes a selected dtype.
  Generator(const Selection& selection, std::uint64_t seed);

  // Depends on nothing but the selection, the seed and the index, so shards need no coordination.
  [[nodiscard]] Case at(Index index) const;

 private:
  [[nodiscard]] Case with_new_values(Index index) const;

  std::vector<Family> families_;  // each as often as its weight
  std::vector<Target> targets_;   // likewise
  // For the huge cases among the others: those that take the least time and memory.
  std::vector<Target> cheap_reductions_;
  std::vector<Target> cheap_maps_;
  Index huge_interval_ = 0;
  std::vector<Claim> claims_;
  bool revisits_;
  std::uint64_t seed_;
};

}  // namespace assay::properties
