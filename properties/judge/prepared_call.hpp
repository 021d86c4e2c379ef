// One case in memory: its buffers, its call, and the checks on what a run left there.
#pragma once

#include "fixtures/loader/case_buffers.hpp"
#include "properties/judge/allowed_outputs.hpp"
#include "properties/judge/outcome.hpp"

namespace assay::properties {

// 0xff is NaN in every float type, and 0x6d a large positive value in every type. An output that
// was never written cannot be right under both.
inline constexpr std::array<unsigned char, 2> poisons{0xff, 0x6d};

fixtures::ElementOrder order_of(DType dtype);

class PreparedCall {
 public:
  // The arguments must outlive the prepared.
  PreparedCall(const fixtures::LoadedSubject& loaded, const Case& test, const Problem& problem,
               const AssayCall& unplaced, const AssayPlan& plan,
               const AssayContract& contract = whole_contract);

  [[nodiscard]] const AssayCall& call() const { return call_; }
  [[nodiscard]] const std::vector<fixtures::Pattern>& patterns() const { return patterns_; }
  [[nodiscard]] fixtures::Buffer& output() const { return buffers_.buffer(output_buffer_); }
  [[nodiscard]] fixtures::CaseBuffers& buffers() { return buffers_; }

  // Fills the buffers for the rounds from `first` on that fit in memory together, and returns
  // the round after them. Selects `first`.
  int prepare(int first);
  // Makes the call, the output and the checks refer to that round.
  void select(int round);

  // These throw Violation.
  // With a budget, in reference evaluations, they judge an even sample of a large output.
  void check_values(Outcome& outcome, std::optional<Index> budget = std::nullopt);
  void check_want() const;
  void check_output_is_unwritten() const;
  // May poison the elements, so it comes last.
  void check_untouched();

  void record_leading_outputs(Outcome& outcome);
  // Whether check_values met an output whose right value looks like this round's poison.
  [[nodiscard]] bool poison_could_pass() const { return poison_could_pass_; }

 private:
  [[nodiscard]] std::vector<fixtures::BufferPlan> buffer_plans(const AssayPlan& plan) const;
  [[nodiscard]] fixtures::Bits poison_bits() const;
  [[nodiscard]] Violation wrong_element(Index index);

  const Case& test_;
  const Problem& problem_;
  std::vector<fixtures::Pattern> patterns_;
  fixtures::CaseBuffers buffers_;
  std::size_t output_buffer_;
  AssayCall call_;
  AllowedOutputs allowed_;
  bool keeps_to_stream_;
  unsigned char poison_ = poisons[0];
  bool poison_could_pass_ = false;
};

}  // namespace assay::properties
