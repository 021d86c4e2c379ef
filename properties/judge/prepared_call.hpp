// A case in memory, for an operation on up to three inputs that broadcast.
#pragma once

#include "properties/judge/allowed_outputs.hpp"
#include "properties/judge/guarded_call.hpp"

namespace assay::properties {

class PreparedCall : public GuardedCall {
 public:
  // The arguments must outlive this.
  PreparedCall(const fixtures::LoadedSubject& loaded, const Case& test, const Problem& problem,
               const AssayCall& unplaced, const AssayPlan& plan,
               const AssayContract& contract = whole_contract);

  [[nodiscard]] std::uint64_t digest() const override;
  void note_non_finite_inputs(Traits& traits) const override;
  void record_leading_outputs(Outcome& outcome) override;
  [[nodiscard]] bool poison_could_pass() const override { return poison_could_pass_; }
  [[nodiscard]] OperandBits read_outputs() const override { return {elements_of(output_buffer_)}; }
  [[nodiscard]] Index reference_cost() const override;

  // These throw Violation.
  Index check_written(Outcome& outcome, bool explains) override;
  void check_values(Outcome& outcome, bool explains) override;
  // Judges an even sample of a large output, within a budget of reference evaluations.
  void check_sample(Index budget);
  void check_output_is_unwritten() const;

 private:
  void place_operands() override;
  [[nodiscard]] const fixtures::Buffer& first_output() const override {
    return buffers_->buffer(output_buffer_);
  }
  [[nodiscard]] Real got_at(Index index) const;
  [[nodiscard]] reference::Interval allowed_at(AllowedOutputs& allowed, Index index) const;
  // The first wrong output from `first` to `end`, among which the allowed ones repeat.
  std::optional<Index> first_wrong(Index first, const AllowedOutputs::Stretch& stretch,
                                   Outcome& outcome);
  [[nodiscard]] Violation worst_from(Index first, bool has_finite_inputs, bool explains);
  void check_every_value(Outcome& outcome, bool explains);
  void check_sample(Index budget, Outcome& outcome, bool explains);
  [[nodiscard]] Shape reach_of(Index output) const;
  void note_let_through(Outcome& outcome) const;

  AssayContract contract_;
  Index depth_;
  std::vector<fixtures::Pattern> patterns_;
  std::size_t output_buffer_;
  AllowedOutputs allowed_;
  bool poison_could_pass_ = false;
};

}  // namespace assay::properties
