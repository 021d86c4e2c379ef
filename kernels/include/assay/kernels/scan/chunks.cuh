// A thread's chunk of a staged piece. It is read twice: for its total, and, once the total of all
// before it is known, for its results. A sum starts again at the top of each matrix.
#pragma once

#include "assay/kernels/functors/reducers.cuh"
#include "assay/kernels/scan/pieces.cuh"

namespace assay::detail {

template <class T>
using ScanResult = typename reducers::Sum<T>::Result;

// One sum for each column of a lane.
template <class Total, int Width>
ASSAY_DEVICE Array<Total, Width> added(Array<Total, Width> a, const Array<Total, Width>& b) {
  ASSAY_UNROLL
  for (int column = 0; column < Width; ++column)
    a[column] = operations::Add{}(a[column], b[column]);
  return a;
}

template <class T, int Width>
ASSAY_DEVICE Array<reducers::Summed<T>, Width> as_totals(const Pack<T, Width>& pack) {
  Array<reducers::Summed<T>, Width> totals;
  ASSAY_UNROLL
  for (int index = 0; index < Width; ++index)
    totals[index] = reducers::Sum<T>{}.lift(widen(pack[index]), 0);
  return totals;
}

template <class Totals>
struct ChunkTotal {
  Totals totals;  // since the last start of a matrix, if the chunk has one
  bool has_start;
};

// How far from `line` the next matrix starts. A piece of part of one has no start.
ASSAY_DEVICE int distance_to_start(const ScanGeometry& scan, int line) {
  const int period = static_cast<int>(scan.period.divisor);
  if (!scan.has_whole_matrices) return period;
  if (line <= 0) return divide_narrow(-line, scan.period).remainder;
  return period - 1 - divide_narrow(line - 1, scan.period).remainder;
}

// Of a single column, whose packs hold consecutive elements.
template <class T>
class ChunkAlong {
 public:
  using Out = ScanResult<T>;
  using Total = reducers::Summed<T>;
  using Totals = Array<Total, 1>;
  static constexpr int columns = 1;

  ASSAY_DEVICE ChunkAlong(const ScanGeometry& scan, const Piece& piece, int chunk, int /*lane*/)
      : scan_(scan),
        piece_(piece),
        begin_(chunk * scan.chunk_steps * width - (piece.shift & (width - 1))),
        end_(smaller(begin_ + scan.chunk_steps * width, piece.height)) {}

  [[nodiscard]] ASSAY_DEVICE ChunkTotal<Totals> total(const T* staged) const {
    Total sum = 0;
    bool has_start = false;
    for_each_step(staged, [&](int /*place*/, const Array<Total, width>& values, unsigned starts) {
      has_start = has_start || starts != 0;
      ASSAY_UNROLL
      for (int index = 0; index < width; ++index)
        sum = add((starts >> index & 1) != 0 ? Total{0} : sum, values[index]);
    });
    return {{{sum}}, has_start};
  }

  // The chunk's own sum is kept apart from `before`, which may be large enough to swallow an
  // element.
  ASSAY_DEVICE void write(const T* staged, Out* results, Totals before) const {
    Total sum = 0;
    for_each_step(staged, [&](int place, Array<Total, width> values, unsigned starts) {
      const auto finish = [&](bool is_exclusive) {
        ASSAY_UNROLL
        for (int index = 0; index < width; ++index) {
          if ((starts >> index & 1) != 0) sum = before[0] = 0;
          const Total earlier = sum;
          sum = add(sum, values[index]);
          values[index] = add(before[0], is_exclusive ? earlier : sum);
        }
        store_vector_to_shared(results + place, to_pack<Out>(values).vector());
      };
      // One branch costs less than a choice for each element.
      if (scan_.is_exclusive) {
        finish(true);
      } else {
        finish(false);
      }
    });
  }

 private:
  static constexpr int width = pack_width<T, Out>;
  static constexpr int batch = 4;

  ASSAY_DEVICE static Total add(Total a, Total b) { return operations::Add{}(a, b); }

  // `starts` has a bit for each element that starts a matrix. Those outside the piece are zeros.
  template <class Visit>
  ASSAY_DEVICE void for_each_step(const T* staged, Visit visit) const {
    const int period = static_cast<int>(scan_.period.divisor);
    const int step = divide_narrow(width, scan_.period).remainder;
    // With short rows some lane of a warp always has a start, and all would take both branches.
    const bool are_starts_rare = period >= 2 * warp_lanes * width;
    const auto plain_until = [&](int start) -> unsigned {
      const int end = smaller(start, end_) - width + 1;
      return are_starts_rare && end > 0 ? end : 0;
    };
    int start = begin_ + distance_to_start(scan_, begin_);
    unsigned plain_end = plain_until(start);
    ASSAY_NO_UNROLL
    for (int at = begin_; at < end_; at += width) {
      const int place = piece_.shift + at;
      // A result may replace its element, so the compiler cannot move a load above a store itself.
      if (at >= 0 && static_cast<unsigned>(at + (batch - 1) * width) < plain_end) {
        Array<Pack<T, width>, batch> packs;
        ASSAY_UNROLL
        for (int each = 0; each < batch; ++each)
          packs[each] = load_aligned<width>(staged + place + each * width);
        ASSAY_UNROLL
        for (int each = 0; each < batch; ++each)
          visit(place + each * width, as_totals(packs[each]), 0);
        at += (batch - 1) * width;
        continue;
      }
      if (static_cast<unsigned>(at) < plain_end) {
        visit(place, as_totals(load_aligned<width>(staged + place)), 0);
        continue;
      }
      const int distance = start - at;
      visit(place,
            as_totals(at >= 0 && at + width <= end_
                          ? load_aligned<width>(staged + place)
                          : load_some<width>(staged + place, SomeValid{-at, end_ - at})),
            distance < width ? scan_.starts_in_pack << distance & ((1U << width) - 1) : 0);
      start += width - step + (distance < step ? period : 0);
      plain_end = plain_until(start);
    }
  }

  const ScanGeometry& scan_;
  const Piece& piece_;
  int begin_;
  int end_;
};

// Of `Width` columns side by side.
template <class T, int Width>
class ChunkDown {
 public:
  using Out = ScanResult<T>;
  using Total = reducers::Summed<T>;
  using Totals = Array<Total, Width>;
  static constexpr int columns = Width;

  ASSAY_DEVICE ChunkDown(const ScanGeometry& scan, const Piece& piece, int chunk, int lane)
      : scan_(scan),
        begin_(chunk * scan.chunk_steps),
        steps_(lane * Width < piece.width ? smaller(scan.chunk_steps, piece.height - begin_) : 0),
        place_(piece.shift + begin_ * scan.pitch + lane * Width) {}

  [[nodiscard]] ASSAY_DEVICE ChunkTotal<Totals> total(const T* staged) const {
    ChunkTotal<Totals> total{};
    for_each_step(
        staged,
        [&] {
          total = {{}, true};
        },
        [&](int /*place*/, const Totals& values) { total.totals = added(total.totals, values); });
    return total;
  }

  ASSAY_DEVICE void write(const T* staged, Out* results, Totals before) const {
    Totals sums{};
    for_each_step(
        staged, [&] { sums = before = {}; },
        [&](int place, const Totals& values) {
          const Totals earlier = sums;
          sums = added(sums, values);
          Totals own;
          ASSAY_UNROLL
          for (int column = 0; column < Width; ++column)
            own[column] = scan_.is_exclusive ? earlier[column] : sums[column];
          const auto pack = to_pack<Out>(added(before, own));
          if constexpr (Width == 1) {
            results[place] = pack.element;
          } else {
            store_vector_to_shared(results + place, pack.vector());
          }
        });
  }

 private:
  // A result may replace its element, so the compiler cannot move a load above a store itself.
  static constexpr int batch = Width == 1 ? 4 : 1;

  template <class Restart, class Visit>
  ASSAY_DEVICE void for_each_step(const T* staged, Restart restart, Visit visit) const {
    int distance = distance_to_start(scan_, begin_);
    int place = place_;
    int left = steps_;
    ASSAY_NO_UNROLL
    while (left > 0) {
      if (distance == 0) {
        restart();
        distance = static_cast<int>(scan_.period.divisor);
      }
      if (batch > 1 && smaller(left, distance) >= batch) {
        Array<Pack<T, Width>, batch> packs;
        ASSAY_UNROLL
        for (int each = 0; each < batch; ++each)
          packs[each] = load_aligned<Width>(staged + place + each * scan_.pitch);
        ASSAY_UNROLL
        for (int each = 0; each < batch; ++each, place += scan_.pitch)
          visit(place, as_totals(packs[each]));
        left -= batch;
        distance -= batch;
      } else {
        visit(place, as_totals(load_aligned<Width>(staged + place)));
        place += scan_.pitch;
        --left;
        --distance;
      }
    }
  }

  const ScanGeometry& scan_;
  int begin_;
  int steps_;
  int place_;
};

}  // namespace assay::detail
