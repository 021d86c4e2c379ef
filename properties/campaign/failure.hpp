// A failure, and what makes it the same as another.
#pragma once

#include "properties/case/traits.hpp"
#include "properties/judge/outcome.hpp"

namespace assay::properties {

// Stands for the failures of one kind of law, in one operation on some dtypes, whose cases have at
// least these traits.
struct Fingerprint {
  std::string op;
  Law kind = Law::status;
  std::optional<DType> cast_to;
  std::bitset<reference::all_dtypes.size()> dtypes;
  Traits traits;
  // More than one if the failure grew worse as it was shrunk.
  std::bitset<severity_names.size()> severities;

  // With no severity, it stands for all.
  static Fingerprint of(const Case& test, Law law, std::optional<Severity> severity = {}) {
    const bool casts = test.op->gives == reference::Gives::any_dtype;
    return {test.op->name,
            kind_of(law),
            casts ? std::optional(test.out_dtype.value_or(test.dtype)) : std::nullopt,
            1U << static_cast<unsigned>(test.dtype),
            traits_of(test),
            severity ? 1U << static_cast<unsigned>(*severity) : ~0U};
  }

  [[nodiscard]] bool is_akin_to(const Fingerprint& other) const {
    return op == other.op && kind == other.kind;
  }
  [[nodiscard]] bool covers(const Fingerprint& other) const {
    return covers_the_cases_of(other) && (other.severities & ~severities).none();
  }
  [[nodiscard]] bool covers_the_cases_of(const Fingerprint& other) const {
    return is_akin_to(other) && cast_to == other.cast_to && (other.dtypes & ~dtypes).none() &&
           traits.are_among(other.traits);
  }
};

struct Failure {
  Case original;
  Index index = 0;  // in the generated stream; -1 for a case from outside it
  Case shrunk;
  Law law = Law::status;
  std::string detail;
  // False if it failed once and then passed in another process.
  bool reproduces = true;
  // False while it waits its turn, and if the run's time ended first.
  bool is_shrunk = false;
  Fingerprint fingerprint{};
  // The leading outputs of the shrunk case.
  std::vector<reference::Bits> got{};
  std::vector<reference::Bits> want{};
  Severity severity = Severity::gross;
  std::vector<std::string> notes{};
  // Of the stream and the search together.
  Index cases_before = 0;
  // What its process had run before it.
  std::vector<std::string> earlier_lines{};
};

}  // namespace assay::properties
