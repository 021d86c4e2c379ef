// The part of a subject that a run is asked to check.
#pragma once

#include "properties/contract/declaration.hpp"

namespace assay::properties {

enum class Family : std::uint8_t { small, large, span, plan, misuse, huge };
inline constexpr std::array<std::string_view, 6> family_names{"small", "large",  "span",
                                                              "plan",  "misuse", "huge"};

// An empty list allows everything.
struct Selection {
  std::vector<std::string> operations{};
  std::vector<DType> dtypes{};
  std::vector<Family> families{};
};

template <class T>
bool allows(const std::vector<T>& selected, const T& value) {
  return selected.empty() || std::find(selected.begin(), selected.end(), value) != selected.end();
}

// Throws BadInput if an operation or a dtype is named and no selected claim has it.
std::vector<Claim> selected_claims(const Declaration& declaration, const Selection& selection);

}  // namespace assay::properties
