#include "properties/campaign/weighing.hpp"

#include "properties/case/dimensions.hpp"
#include "properties/case/signature_case.hpp"

namespace assay::properties {
namespace {

constexpr Index shorter = 8;
constexpr Index longer = 32;
constexpr Index most_work_weighed = 1 << 16;
constexpr int most_power = 3;

// One dimension is near `extent`, and the others are as near 2 as the constraints allow.
std::optional<Case> case_along(const reference::SharedOperation& op, DType dtype,
                               std::size_t dimension, Index extent) {
  const reference::Signature& signature = *op->signature;
  const std::size_t named = signature.dimensions.size();
  Case test{.op = op, .dtype = dtype, .shape = Shape(named, 1)};
  test.operands.resize(signature.operands.size());
  unsigned known = 0;
  for (std::size_t turn = 0; turn < named; ++turn) {
    const std::size_t each = (dimension + turn) % named;
    const auto found =
        ExtentSearch(signature, test.shape, known, each).nearest(turn == 0 ? extent : 2, 1);
    if (!found) return std::nullopt;
    test.shape[each] = *found;
    known |= 1U << each;
  }
  const bool is_tiny = is_valid(test) && !broken_constraint(test) &&
                       std::max(work_of(test.shape), resolve(test).count) <= most_work_weighed;
  return is_tiny ? std::optional(std::move(test)) : std::nullopt;
}

std::vector<int> powers_of(const reference::SharedOperation& op, DType dtype, Worker& worker) {
  std::vector<int> powers(op->signature->dimensions.size(), 1);
  for (std::size_t dimension = 0; dimension < powers.size(); ++dimension) {
    const auto small = case_along(op, dtype, dimension, shorter);
    const auto large = case_along(op, dtype, dimension, longer);
    if (!small || !large || large->shape[dimension] < 2 * small->shape[dimension]) continue;
    const std::optional<Index> few = worker.steps_of_reference(*small);
    const std::optional<Index> many = few ? worker.steps_of_reference(*large) : std::nullopt;
    if (!few || !many) break;  // the run's cases say what is wrong with the reference
    const auto log_of_ratio = [](Index top, Index bottom) {
      return std::log(static_cast<double>(top) / static_cast<double>(bottom));
    };
    // The constraints may have made other dimensions grow too.
    const double excess = log_of_ratio(*many + 1, *few + 1) -
                          log_of_ratio(work_of(large->shape), work_of(small->shape));
    const double growth = log_of_ratio(large->shape[dimension], small->shape[dimension]);
    powers[dimension] =
        std::clamp(1 + static_cast<int>(std::lround(excess / growth)), 1, most_power);
  }
  return powers;
}

}  // namespace

Declaration weighed(Declaration subject, const Selection& selection, Worker& worker) {
  for (Claim& claim : subject.claims) {
    if (claim.definition.signature.empty() || !allows(selection.operations, claim.op) ||
        !allows(selection.dtypes, claim.dtype))
      continue;
    claim.definition.powers =
        powers_of(subject.catalogue.find(claim.op, claim.dtype, claim.output), claim.dtype, worker);
  }
  subject.catalogue = catalogue_for(subject.claims);
  return subject;
}

}  // namespace assay::properties
