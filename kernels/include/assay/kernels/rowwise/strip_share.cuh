// One thread's packs of a strip of columns. They wait in shared memory that no other thread reads.
#pragma once

#include "assay/kernels/common/stage.cuh"
#include "assay/kernels/rowwise/results.cuh"

namespace assay::detail {

template <class Function>
struct StripShare {
  using T = typename Function::Element;
  using Real = Computed<T>;
  using Statistic = typename Function::Statistic;
  static constexpr int width = pack_width<T>;
  static constexpr int batch = 4;

  int count;
  SomeValid first_valid;
  int valid_step;  // 0 unless the matrix is flat

  ASSAY_DEVICE static T* slot(int step) {
    return reinterpret_cast<T*>(dynamic_shared_memory()) +
           (step * block_threads() + thread_index()) * width;
  }

  [[nodiscard]] ASSAY_DEVICE SomeValid valid_at(int step) const {
    return {first_valid.first - step * valid_step, first_valid.end - step * valid_step};
  }

  // Counts for nothing in a total.
  ASSAY_DEVICE static T nothing() { return convert<T>(Real{lowest<Real>}); }

  ASSAY_DEVICE static bool is_whole(SomeValid valid) {
    return valid.first <= 0 && valid.end >= width;
  }

  // Only the first and the last step of a flat matrix have a neighbour's elements in their own
  // columns. From `row`, `column` leads to the first pack, and `offsets()` to each of its elements.
  template <class Offsets>
  ASSAY_DEVICE void stage(StripInput form, const T* row, int column, Index stride,
                          const Operand& operand, Offsets offsets) const {
    const auto is_end = [&](int step) { return valid_step != 0 && !is_whole(valid_at(step)); };
    const int begin = is_end(0) ? 1 : 0;
    const int end = count - (is_end(count - 1) ? 1 : 0);
    const T* const first = row + column + begin * stride;
    const bool is_wide = form != StripInput::gathered && can_fetch_wide<width>(first, operand) &&
                         can_fetch_wide<width>(row + column + (end - 1) * stride, operand);
    if (is_wide && form == StripInput::aligned) {
      copy(first, stride, begin, end);
    } else if (is_wide) {
      load_in_batches(first, stride, begin, end, 0,
                      [](const T* from) { return fetch_wide<width>(from); });
    }
    if (!is_wide || end - begin < count) {
      const Array<int, width> each = offsets();
      if (!is_wide) {
        load_in_batches(row + begin * stride, stride, begin, end, each[0], [&](const T* from) {
          Pack<T, width> pack{};
          ASSAY_UNROLL
          for (int index = 0; index < width; ++index)
            pack.set(index, load(moved_by_bytes(from, each[index], sizeof(T))));
          return aligned_window(pack);
        });
      }
      if (begin > 0) stage_end(0, row, each);
      if (end < count) stage_end(end, row + end * stride, each);
    }
    await_copies();
  }

  ASSAY_DEVICE static void copy(const T* from, Index stride, int step, int end) {
    ASSAY_NO_UNROLL
    for (; step + batch <= end; step += batch) {
      ASSAY_UNROLL
      for (int each = 0; each < batch; ++each, from += stride)
        start_copy_to_shared(slot(step + each), from);
    }
    ASSAY_NO_UNROLL
    for (; step < end; ++step, from += stride) start_copy_to_shared(slot(step), from);
  }

  // Registers hold too few for memory's latency, so the later ones are first asked into the cache.
  template <class Request>
  ASSAY_DEVICE static void load_in_batches(const T* from, Index stride, int step, int end,
                                           int first_offset, Request request) {
    const T* later = from + first_offset + batch * stride;
    ASSAY_NO_UNROLL
    for (int ahead = step + batch; ahead < end; ++ahead, later += stride) prefetch(later);
    ASSAY_NO_UNROLL
    for (; step < end; step += batch) {
      Window<T, width> windows[batch];
      ASSAY_UNROLL
      for (int each = 0; each < batch; ++each) {
        windows[each] = request(from);
        if (step + each + 1 < end) from += stride;
      }
      ASSAY_UNROLL
      for (int each = 0; each < batch; ++each) {
        if (step + each < end) store_to_shared(slot(step + each), windows[each].realigned());
      }
    }
  }

  ASSAY_DEVICE void stage_end(int step, const T* row, const Array<int, width>& offsets) const {
    const SomeValid valid = valid_at(step);
    Pack<T, width> pack{};
    ASSAY_UNROLL
    for (int index = 0; index < width; ++index)
      pack.set(index, valid(index) ? load(row + offsets[index]) : nothing());
    store_to_shared(slot(step), pack);
  }

  // Calls `visit(step, pack)` for each.
  template <int Batch, class Visit>
  ASSAY_DEVICE void for_each_pack(Visit visit) const {
    int step = 0;
    ASSAY_NO_UNROLL
    for (; step + Batch <= count; step += Batch) {
      Array<Pack<T, width>, Batch> packs;
      ASSAY_UNROLL
      for (int each = 0; each < Batch; ++each) packs[each] = load_aligned<width>(slot(step + each));
      ASSAY_UNROLL
      for (int each = 0; each < Batch; ++each) visit(step + each, packs[each]);
    }
    ASSAY_NO_UNROLL
    for (; step < count; ++step) visit(step, load_aligned<width>(slot(step)));
  }

  // A NaN may hide a column's peak, whose sum is then NaN too.
  [[nodiscard]] ASSAY_DEVICE Array<Real, width> peaks() const {
    Pack<T, width> highest = repeated<width>(nothing());
    for_each_pack<batch>([&](int /*step*/, const Pack<T, width>& pack) {
      if constexpr (HalfFloat<T>) {
        ASSAY_UNROLL
        for (int word = 0; word < width / 2; ++word)
          highest.words[word] = pair_extreme<T, true>(highest.words[word], pack.words[word]);
      } else {
        ASSAY_UNROLL
        for (int index = 0; index < width; ++index)
          highest.replace(index, reducers::HigherPeak{}(highest[index], pack[index]));
      }
    });
    Array<Real, width> found = widened(highest);
    ASSAY_UNROLL
    for (Real& peak : found.items) peak = reducers::HigherPeak{}(lowest<Real>, peak);
    return found;
  }

  [[nodiscard]] ASSAY_DEVICE Array<typename Function::Total, width> totals() const {
    const Array<Real, width> peak = peaks();
    Array<typename Function::Total, width> found;
    ASSAY_UNROLL
    for (int index = 0; index < width; ++index) found[index] = {peak[index], 0};
    for_each_pack<2>([&](int /*step*/, const Pack<T, width>& pack) {
      ASSAY_UNROLL
      for (int index = 0; index < width; ++index)
        found[index].sum += Statistic::term(widen(pack[index]) - Statistic::base_for(peak[index]));
    });
    return found;
  }

  ASSAY_DEVICE void write(const Array<Function, width>& functions, T* out, Index stride) const {
    for_each_pack<2>([&](int step, const Pack<T, width>& pack) {
      Array<Real, width> values = widened(pack);
      ASSAY_UNROLL
      for (int index = 0; index < width; ++index) values[index] = functions[index](values[index]);
      const Pack<T, width> results = to_pack<T>(values);
      if (const SomeValid valid = valid_at(step); is_whole(valid)) {
        store_aligned(out, results);
      } else {
        store_some(out, results, valid);
      }
      out += stride;
    });
  }
};

}  // namespace assay::detail
