// Moving a piece of a scan's tile to shared memory, and its results back, with any strides.
#pragma once

#include "assay/kernels/common/indexing.cuh"
#include "assay/kernels/common/stage.cuh"
#include "assay/kernels/scan/arguments.hpp"

namespace assay::detail {

struct Piece {
  Index position;  // of its first element
  int shift;       // where that lies in shared memory
  int height;
  int width;
};

template <class T>
ASSAY_DEVICE T* address_at(const ScanOperand& tensor, Index position) {
  T* const origin = static_cast<T*>(tensor.operand[0].origin);
  if (tensor.spacing == Spacing::flat) return origin + position;
  return origin +
         located_quickly(tensor.operand, tensor.extents, 0, tensor.extents.rank, position)[0];
}

// A stretch is adjacent positions: a line of a strip, or all of a piece that is as wide as its
// matrices. Calls `whole(address, place in shared memory)` for each aligned pack inside a stretch,
// and `edge(address, place, valid)` for each that only one of its ends lies in.
template <class T, class Whole, class Edge>
ASSAY_DEVICE void for_each_pack(const ScanGeometry& scan, const ScanOperand& tensor,
                                const Piece& piece, Whole whole, Edge edge) {
  constexpr int width = pack_width<std::remove_const_t<T>>;
  const bool is_one_stretch = scan.strips.tiles == 1;
  const int length = is_one_stretch ? piece.height * piece.width : piece.width;
  const int packs = static_cast<int>(tensor.packs.divisor);
  T* const origin = static_cast<T*>(tensor.operand[0].origin);

  // The two common layouts have loops of a few instructions.
  if (tensor.spacing == Spacing::flat && is_one_stretch) {
    T* const first = origin + piece.position;
    const int step = block_threads() * width;
    int at = thread_index() * width - place_in_line(first);
    if (at < 0 && at > -width) edge(first + at, piece.shift + at, SomeValid{-at, length - at});
    if (at < 0) at += step;
    ASSAY_NO_UNROLL
    for (; at <= length - width; at += step) whole(first + at, piece.shift + at);
    if (at < length) edge(first + at, piece.shift + at, SomeValid{0, length - at});
    return;
  }
  if (tensor.spacing == Spacing::flat && tensor.has_aligned_lines && packs <= block_threads()) {
    const auto [line, pack] = divide_narrow(thread_index(), tensor.packs);
    const int lines = divide_narrow(block_threads(), tensor.packs).quotient;
    if (line >= lines || pack * width >= length) return;
    Index position = piece.position + line * scan.strips.extent + pack * width;
    const int end = piece.shift + piece.height * scan.pitch;
    ASSAY_NO_UNROLL
    for (int place = piece.shift + line * scan.pitch + pack * width; place < end;
         place += lines * scan.pitch, position += lines * scan.strips.extent) {
      whole(origin + position, place);
    }
    return;
  }

  const int items = (is_one_stretch ? 1 : piece.height) * packs;
  const int origin_shift = misalignment<width>(origin);
  ASSAY_NO_UNROLL
  for (int item = thread_index(); item < items; item += block_threads()) {
    const auto [stretch, pack] = divide_narrow(item, tensor.packs);
    const Index start = piece.position + stretch * scan.strips.extent;
    const int at = pack * width - static_cast<int>((start + origin_shift) & (width - 1));
    if (at >= length) continue;
    T* const address = address_at<T>(tensor, start + at);
    const int place = piece.shift + stretch * scan.pitch + at;
    if (at >= 0 && at <= length - width) {
      whole(address, place);
    } else {
      edge(address, place, SomeValid{-at, length - at});
    }
  }
}

// Elements that a thread locates together, and has in flight together.
inline constexpr int element_batch = 4;

// Calls `visit(offsets, places in shared memory, valid)` for batches of the piece's elements.
template <class Visit>
ASSAY_DEVICE void for_each_batch(const ScanGeometry& scan, const ScanOperand& tensor,
                                 const Piece& piece, Visit visit) {
  const int count = piece.height * static_cast<int>(scan.strip_width.divisor);
  const bool is_narrow =
      tensor.extents.narrow && piece.position + piece.height * scan.strips.extent <= INT32_MAX;
  ASSAY_NO_UNROLL
  for (int first = thread_index(); first < count; first += element_batch * block_threads()) {
    Array<Index, element_batch> positions;
    Array<int, element_batch> narrow_positions;
    Array<int, element_batch> places;
    Array<bool, element_batch> valid;
    ASSAY_UNROLL
    for (int each = 0; each < element_batch; ++each) {
      const auto [line, column] = divide_narrow(first + each * block_threads(), scan.strip_width);
      valid[each] = line < piece.height && column < piece.width;
      places[each] = piece.shift + line * scan.pitch + column;
      positions[each] = piece.position + (valid[each] ? line * scan.strips.extent + column : 0);
      narrow_positions[each] = static_cast<int>(positions[each]);
    }
    Offsets<1> offsets[element_batch] = {};
    if (is_narrow) {
      locate_narrow(offsets, tensor.operand, tensor.extents, 0, tensor.extents.rank,
                    narrow_positions);
    } else {
      ASSAY_UNROLL
      for (int each = 0; each < element_batch; ++each) {
        offsets[each] = located(Offsets<1>{}, tensor.operand, tensor.extents, 0,
                                tensor.extents.rank, positions[each]);
      }
    }
    visit(offsets, places, valid);
  }
}

// The caller synchronises.
template <class T>
ASSAY_DEVICE void stage_piece(const ScanGeometry& scan, const Piece& piece, T* staged) {
  const Operand& operand = scan.input.operand[0];
  const T* const origin = static_cast<const T*>(operand.origin);
  if (scan.input.spacing == Spacing::strided) {
    for_each_batch(scan, scan.input, piece, [&](auto& offsets, auto& places, auto& valid) {
      Array<T, element_batch> elements;
      ASSAY_UNROLL
      for (int each = 0; each < element_batch; ++each)
        elements[each] = load(origin + offsets[each][0]);
      ASSAY_UNROLL
      for (int each = 0; each < element_batch; ++each) {
        if (valid[each]) staged[places[each]] = elements[each];
      }
    });
    return;
  }
  for_each_pack<const T>(
      scan, scan.input, piece,
      [&](const T* from, int place) { start_copy_to_shared(staged + place, from); },
      [&](const T* from, int place, SomeValid valid) {
        start_copying_pack(staged + place, from, operand, valid);
      });
  read_ahead(origin + piece.position, piece.height * piece.width, operand);
  await_copies();
}

template <class Out>
ASSAY_DEVICE void store_piece(const ScanGeometry& scan, const Piece& piece, const Out* results) {
  constexpr int width = pack_width<Out>;
  Out* const origin = static_cast<Out*>(scan.output.operand[0].origin);
  if (scan.output.spacing == Spacing::strided) {
    for_each_batch(scan, scan.output, piece, [&](auto& offsets, auto& places, auto& valid) {
      ASSAY_UNROLL
      for (int each = 0; each < element_batch; ++each) {
        if (valid[each]) origin[offsets[each][0]] = results[places[each]];
      }
    });
    return;
  }
  // Shared memory has the input's alignment, which need not be the output's.
  const int skipped = (scan.input_shift - misalignment<width>(origin)) & (width - 1);
  if (scan.output.spacing == Spacing::flat && scan.strips.tiles == 1 && skipped == 0) {
    return write_long_range(origin + piece.position, results + piece.shift,
                            piece.height * piece.width);
  }
  for_each_pack<Out>(
      scan, scan.output, piece,
      [&](Out* to, int place) {
        Pack<Out, width> pack = load_aligned<width>(results + place - skipped);
        if (skipped != 0) {
          pack = Window<Out, width>{pack, load_aligned<width>(results + place - skipped + width),
                                    skipped * static_cast<int>(sizeof(Out))}
                     .realigned();
        }
        store_aligned(to, pack);
      },
      [&](Out* to, int place, SomeValid valid) {
        ASSAY_UNROLL
        for (int index = 0; index < width; ++index) {
          if (valid(index)) to[index] = results[place + index];
        }
      });
}

}  // namespace assay::detail
