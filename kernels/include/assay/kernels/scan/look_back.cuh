// How a split learns the total of those before it, in the same launch.
//
// Each split publishes its own total. Some also publish a sum, as in a Fenwick tree of radix r: if
// a split's number ends in m digits of r - 1, that of the r^m splits that end with it. A split
// reads the totals of the latest few before it, since a sum of those would come a wait later. At
// most r - 1 sums for each digit cover the rest. Which those are, and the order in which they are
// added, depend on the number alone, so the bits never depend on timing.
//
// A slot is its own flag: it is vacant while all its bits are set. So no fence is needed.
#pragma once

#include "assay/kernels/scan/links.cuh"

namespace assay::detail {

// A template only so that several files may hold it.
template <class Vector = uint4>
__global__ void __launch_bounds__(max_block_threads)
    vacate_slots(const __grid_constant__ VacateGeometry vacate) {
  await_previous_launch();
  ASSAY_NO_UNROLL
  for (Index pack = Index{blockIdx.x} * block_threads() + thread_index(); pack < vacate.packs;
       pack += Index{gridDim.x} * block_threads()) {
    static_cast<Vector*>(vacate.workspace)[pack] = {~0U, ~0U, ~0U, ~0U};
  }
}

// Tiles are handed out in the order in which blocks ask, so a block waits only for running ones.
// The block must pass a barrier before it asks again.
ASSAY_DEVICE Index take_ticket(const ScanGeometry& scan) {
  __shared__ unsigned long long ticket;
  if (thread_index() == 0)
    ticket = atomicAdd(static_cast<unsigned long long*>(scan.workspace), 1ULL) + 1;
  __syncthreads();
  return static_cast<Index>(ticket);
}

template <class Total>
struct TotalSlot {
  using Bits = std::conditional_t<sizeof(Total) == 4, unsigned, unsigned long long>;
  static constexpr int count = std::is_integral_v<Total> ? 2 : 1;
  static constexpr Bits vacant = ~Bits{0};

  Bits words[count];

  ASSAY_DEVICE void publish(Total total) {
    const auto bits = reinterpret_bits<Bits>(total);
    if constexpr (count == 2) {
      store_for_device(&words[0], bits & 0xffffffffU);
      store_for_device(&words[1], bits >> 32);
    } else {
      store_for_device(&words[0], bits == vacant ? vacant >> 1 : bits);  // another NaN
    }
  }

  [[nodiscard]] ASSAY_DEVICE bool try_to_read(Total& total) const {
    const Bits low = load_from_device(&words[0]);
    if constexpr (count == 2) {
      const Bits high = load_from_device(&words[1]);
      total = reinterpret_bits<Total>(high << 32 | low);
      return low != vacant && high != vacant;
    } else {
      total = reinterpret_bits<Total>(low);
      return low != vacant;
    }
  }
};

template <class Total, int Width>
ASSAY_DEVICE Array<Total, Width> await_totals(const TotalSlot<Total>* slots, int pause) {
  Array<Total, Width> totals;
  ASSAY_NO_UNROLL
  while (true) {
    int found = 0;
    ASSAY_UNROLL
    for (int column = 0; column < Width; ++column)
      found += slots[column].try_to_read(totals[column]) ? 1 : 0;
    if (found == Width) return totals;
    pause_polling(pause);
  }
}

// Publishes for the splits after this one, and returns the total of those before it. Every thread
// of the block must call it.
template <class Total, int Width>
ASSAY_DEVICE Array<Total, Width> look_back(const ScanGeometry& scan, Index tile, int chunk,
                                           int lane, const Array<Total, Width>& own) {
  using Totals = Array<Total, Width>;
  const Division in_row = divide(tile, scan.strip_tiles);
  const Index split = divide(in_row.quotient, scan.split_tiles).remainder;
  const int bits = scan.radix_log2;
  const int last_digit = (1 << bits) - 1;
  const auto slots_in = [&](Index row) {
    return reinterpret_cast<TotalSlot<Total>*>(static_cast<char*>(scan.workspace) + ticket_bytes) +
           (row * scan.strips.tiles + in_row.remainder) * scan.strips.tile + lane * Width;
  };
  const auto row_of_total = [&](Index of) { return in_row.quotient - split + of; };
  const auto row_of_sum = [&](Index of) {
    return scan.first_row_of_sums + (row_of_total(of) >> bits);
  };
  const auto publish = [&](Index row, const Totals& published) {
    if (chunk != 0) return;
    ASSAY_UNROLL
    for (int column = 0; column < Width; ++column) slots_in(row)[column].publish(published[column]);
  };

  // The chunks of a lane share out the sums of digits [first, end) of `base`, the highest first,
  // and the totals of `latest` splits from it on.
  const auto gather = [&](Index base, int first, int end, int latest) {
    const int sum_items = (end - first) << bits;
    Totals sums{};
    if (sum_items + latest == 0) return sums;
    ASSAY_NO_UNROLL
    for (int item = chunk; item < sum_items + latest && chunk < scan.chunks; item += scan.chunks) {
      Index row = row_of_total(base + item - sum_items);
      if (item < sum_items) {
        const int shift = (end - 1 - (item >> bits)) * bits;
        const Index group = (base >> shift & ~Index{last_digit}) + (item & last_digit);
        if (group >= base >> shift) continue;
        row = row_of_sum(((group + 1) << shift) - 1);
      }
      sums = added(sums, await_totals<Total, Width>(slots_in(row), scan.pause_nanoseconds));
    }
    return sum_chunks(scan, lane, ChunkTotal<Totals>{sums, false}).all;
  };

  int full_digits = 0;
  while ((split >> full_digits * bits & last_digit) == last_digit) ++full_digits;
  const Index skipped = full_digits > 0 ? 0 : smaller<Index>(split, scan.latest_splits);
  const Index base = (split - skipped) & ~Index{last_digit};
  int digits = 1;
  while (base >> digits * bits != 0) ++digits;

  publish(row_of_total(split), own);
  const Totals near =
      gather(base, 1, full_digits > 0 ? full_digits : digits, static_cast<int>(split - base));
  if (full_digits == 0) return near;
  publish(row_of_sum(split), added(near, own));
  return added(gather(base, full_digits, digits, 0), near);
}

}  // namespace assay::detail
