// One case in memory: its buffers, its call, and the checks on what a run left there.
#pragma once

#include "fixtures/loader/case_buffers.hpp"
#include "properties/judge/outcome.hpp"

namespace assay::properties {

// 0xff is NaN in every float type, and 0x6d a large positive value in every type. An output that
// was never written cannot be right under both.
inline constexpr std::array<unsigned char, 2> poisons{0xff, 0x6d};

// For each operand, in row-major order.
using OperandBits = std::vector<std::vector<fixtures::Bits>>;

fixtures::ElementOrder order_of(DType dtype);

// The shares of the way through the operands at which their indices or bytes pass 2^31 or 2^32.
std::vector<double> shares_at_boundaries(const fixtures::CaseBuffers& buffers);

class GuardedCall {
 public:
  virtual ~GuardedCall() = default;
  GuardedCall(const GuardedCall&) = delete;
  GuardedCall& operator=(const GuardedCall&) = delete;

  [[nodiscard]] const AssayCall& call() const { return call_; }
  [[nodiscard]] fixtures::CaseBuffers& buffers() { return *buffers_; }

  // Fills the buffers for the rounds from `first` on that fit in memory together, and returns
  // the round after them. Selects `first`.
  int prepare(int first);
  // Makes the call, the outputs and the checks refer to that round.
  void select(int round);

  [[nodiscard]] virtual std::uint64_t digest() const = 0;
  // The digest less the elements that check_values found may hold anything, poison included.
  // Nothing if some are unwritten and not all were looked at.
  [[nodiscard]] virtual std::optional<std::uint64_t> without_free_outputs(
      std::uint64_t digest) const {
    return digest;
  }
  // For each output, in row-major order.
  [[nodiscard]] virtual OperandBits read_outputs() const = 0;
  virtual void note_non_finite_inputs(Traits& traits) const = 0;
  virtual void record_leading_outputs(Outcome& outcome) = 0;
  // Whether check_values met an output whose right value looks like this round's poison.
  [[nodiscard]] virtual bool poison_could_pass() const { return true; }
  // Whether check_values could have failed, if there is an output at all.
  [[nodiscard]] virtual bool bounds_an_output() const { return true; }

  // Of the reference, so far, as Outcome::cost counts it.
  [[nodiscard]] virtual Index reference_cost() const = 0;
  [[nodiscard]] Index pages_supplied() const;

  // Of the outputs that start as poison.
  [[nodiscard]] Index outputs_to_write() const;
  // After a sampled call, whether the last element of each output was written.
  [[nodiscard]] bool has_written_the_ends() const;
  // In words, if the tail is an output's and its last element had to be written.
  std::optional<std::string> loss_in(const fixtures::LostTail& tail);
  // Judges only what the blocks that ran have written. Returns how many outputs that was.
  virtual Index check_written(Outcome& outcome, bool explains) = 0;

  // These throw Violation. With `explains`, it has notes.
  virtual void check_values(Outcome& outcome, bool explains) = 0;
  void check_want() const;
  // May poison the elements, so it comes last.
  void check_untouched();

 protected:
  // The arguments must outlive this.
  GuardedCall(const Case& test, const Problem& problem, const AssayCall& unplaced,
              const AssayContract& contract);

  // Adds the workspace after the operands.
  void allocate(const fixtures::LoadedSubject& loaded, std::vector<fixtures::BufferPlan> operands,
                const AssayPlan& plan);
  // Points the call at the selected buffers.
  virtual void place_operands() = 0;
  [[nodiscard]] virtual const fixtures::Buffer& first_output() const = 0;
  // Whether the reference bounds the last element of an output that starts as poison.
  virtual bool bounds_the_end_of(std::size_t /*buffer*/) { return true; }
  // In one copy from a GPU, unless they are few or far apart.
  [[nodiscard]] std::vector<fixtures::Bits> elements_of(std::size_t buffer) const;
  [[nodiscard]] fixtures::Bits poison_bits(DType dtype) const;

  const Case& test_;
  const Problem& problem_;
  AssayCall call_;
  std::optional<fixtures::CaseBuffers> buffers_;

 private:
  fixtures::Gpu* gpu_ = nullptr;
  bool keeps_to_stream_;
  unsigned char poison_ = poisons[0];
};

}  // namespace assay::properties
