// A case in memory, for an operation with a signature.
#pragma once

#include "properties/judge/cuts.hpp"
#include "properties/judge/miss.hpp"
#include "properties/judge/signature_arguments.hpp"

namespace assay::properties {

class GuardedSignatureCall : public GuardedCall {
 public:
  // The arguments must outlive this.
  GuardedSignatureCall(const fixtures::LoadedSubject& loaded, const Case& test,
                       const Problem& problem, const AssayCall& unplaced, const AssayPlan& plan,
                       const Claim& claim);

  [[nodiscard]] std::uint64_t digest() const override;
  [[nodiscard]] std::optional<std::uint64_t> without_free_outputs(
      std::uint64_t digest) const override;
  void note_non_finite_inputs(Traits& traits) const override;
  void record_leading_outputs(Outcome& outcome) override;
  [[nodiscard]] bool bounds_an_output() const override {
    return bounds_an_output_ || claim_.evaluate == nullptr;
  }
  [[nodiscard]] OperandBits read_outputs() const override;
  [[nodiscard]] Index reference_cost() const override;
  void check_values(Outcome& outcome, bool explains) override;
  Index check_written(Outcome& outcome, bool explains) override;

 private:
  struct Wrong {
    std::size_t operand;
    Index index;
    Miss miss;
  };

  // Of a case's extents multiplied: up to the first it is judged whole, and a sample judges the
  // second.
  static constexpr Index most_work_judged_whole = Index{1} << 20;
  static constexpr Index work_of_a_sample = Index{1} << 16;

  static bool allows_anything(const reference::Interval& allowed, DType dtype) {
    return allowed.low <= least(dtype) && allowed.high >= largest(dtype);
  }

  void place_operands() override;
  [[nodiscard]] const fixtures::Buffer& first_output() const override;
  [[nodiscard]] Window whole() const { return {Shape(test_.shape.size()), test_.shape}; }
  [[nodiscard]] bool is_judged_whole();
  [[nodiscard]] std::uint64_t digest_of_free(const Evaluated& evaluated,
                                             const OperandBits& got) const;
  const Cuts& cuts();
  const Evaluated& evaluated_for(const OperandBits& got);
  [[nodiscard]] std::vector<Index> elements_to_sample(std::size_t output) const;
  bool bounds_the_end_of(std::size_t buffer) override;
  // Of the windows around some elements of each output, as far as the budget goes.
  Index check_around(const std::function<std::vector<Index>(std::size_t)>& elements_of_output,
                     bool only_written, Outcome& outcome, bool explains);
  Index check_window(const Window& window, bool only_written, Outcome& outcome, bool explains);
  [[nodiscard]] Violation violation_of(const Wrong& wrong, const Window& window,
                                       const Evaluated& evaluated, const OperandBits& got) const;
  // The most severe, and of those the furthest off.
  [[nodiscard]] std::optional<Wrong> worst_of(const Evaluated& evaluated,
                                              const OperandBits& got) const;
  [[nodiscard]] std::string describe(const Wrong& wrong, const Window& window,
                                     const Evaluated& evaluated, const OperandBits& got) const;
  void note_laws(const Evaluated& evaluated, const OperandBits& got, Outcome& outcome);
  void explain(const Wrong& wrong, const OperandBits& got, Violation& violation) const;
  void note_let_through(const OperandBits& got, Outcome& outcome) const;

  const Claim& claim_;
  const reference::Signature& signature_;
  const PrecisionWords words_;
  SignatureArguments arguments_;
  std::vector<fixtures::Pattern> patterns_;
  std::vector<std::string> names_;      // as findings call the buffers
  std::vector<std::size_t> buffer_of_;  // for each operand that is a tensor
  std::optional<Evaluated> evaluated_;
  std::optional<Cuts> cuts_;
  const Index steps_before_;
  Index elements_evaluated_ = 0;
  std::optional<std::uint64_t> digest_of_free_ = 0;
  bool has_finite_inputs_ = true;
  bool bounds_an_output_ = false;
};

}  // namespace assay::properties
