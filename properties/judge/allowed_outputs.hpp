// What the reference allows for each output of a case.
#pragma once

#include <map>

#include "fixtures/buffers/pattern.hpp"
#include "properties/case/problem.hpp"
#include "properties/contract/offers.hpp"
#include "reference/oracles/reduction.hpp"

namespace assay::properties {

class AllowedOutputs {
 public:
  // `depth` is the subject's, or 0 for the worst case. The arguments must outlive this.
  AllowedOutputs(const Case& test, const Problem& problem,
                 const std::vector<fixtures::Pattern>& patterns, Index depth,
                 const AssayContract& contract = whole_contract);

  // By the output's row-major index.
  reference::Interval at(Index output);

  [[nodiscard]] Index elements_read() const { return elements_read_; }

  // For an argmin or an argmax whose contract allows any of equal elements.
  [[nodiscard]] bool allows_any_tie() const;
  // `got` if that is such an element, and otherwise as `at`.
  reference::Interval among_ties(Index output, Real got);

  // Outputs [first, end) repeat every `period`, so a huge output costs the reference one period.
  struct Stretch {
    Index end;
    Index period;
  };
  [[nodiscard]] Stretch stretch_from(Index first) const;

 private:
  using Indices = std::array<Index, max_inputs>;
  struct Axis {
    Index extent;
    Indices steps;
  };
  using Axes = std::vector<Axis>;  // innermost first

  [[nodiscard]] Axes merged_axes(bool kept, bool reduced) const;
  static Indices locate(const Axes& axes, std::size_t first_axis, Index position, Indices start);
  [[nodiscard]] reference::Arguments arguments_at(const Indices& indices) const;
  // A user's terms may be inexact; a pass folds one end of each.
  struct Pass {
    reference::Oracle& oracle;
    Real reference::Interval::*end = &reference::Interval::ideal;
    bool met_nan = false;
  };
  [[nodiscard]] reference::Interval mapped_from(const Indices& indices) const;
  void fold(Indices start, Pass& pass) const;
  void fold_run(Indices start, Index first_index, Index count, Pass& pass) const;
  [[nodiscard]] reference::Interval reduced_from(Indices start) const;
  [[nodiscard]] std::vector<reference::Interval> by_host_from(Indices start) const;
  // The output's place in its row, and the row's first elements.
  [[nodiscard]] std::pair<Index, Indices> row_of(Index output) const;
  reference::Interval in_row(Index output);
  void find_repetition();

  const Case& test_;
  const Problem& problem_;
  const std::vector<fixtures::Pattern>& patterns_;
  AssayContract contract_;
  reference::ReductionSetting setting_;
  Real fill_value_ = 0;
  mutable Index elements_read_ = 0;
  Axes output_axes_;
  Axes reduced_axes_;
  struct Row {
    std::unique_ptr<reference::SoftmaxOracle> softmax;
    std::vector<reference::Interval> by_host;
    std::unique_ptr<reference::Oracle> sum;  // of its first `summed` elements
    Index summed = 0;
  };
  reference::Interval sum_of_first(Index count, Indices start, Row& row) const;
  std::map<Indices, Row> rows_;
  Index period_ = 0;  // 0 when outputs do not repeat
  Index break_every_ = 0;
  std::vector<Index> breaks_;  // sorted
};

}  // namespace assay::properties
