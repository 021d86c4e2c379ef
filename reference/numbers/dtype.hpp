// The element types, as the reference describes them.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace assay::reference {

enum class DType : std::uint8_t { f16, bf16, f32, f64, i8, u8, i32, i64, boolean };

struct Format {
  std::string_view name;
  int size;
  int exponent_bits;  // 0 for integers
  int precision;      // significant bits, without the sign
  bool is_signed;
};

inline constexpr std::array<Format, 9> formats{{{"f16", 2, 5, 11, true},
                                                {"bf16", 2, 8, 8, true},
                                                {"f32", 4, 8, 24, true},
                                                {"f64", 8, 11, 53, true},
                                                {"i8", 1, 0, 7, true},
                                                {"u8", 1, 0, 8, false},
                                                {"i32", 4, 0, 31, true},
                                                {"i64", 8, 0, 63, true},
                                                {"bool", 1, 0, 1, false}}};

inline constexpr std::array<DType, 9> all_dtypes{DType::f16, DType::bf16, DType::f32,
                                                 DType::f64, DType::i8,   DType::u8,
                                                 DType::i32, DType::i64,  DType::boolean};

constexpr const Format& format_of(DType dtype) { return formats[static_cast<std::size_t>(dtype)]; }
constexpr std::string_view name_of(DType dtype) { return format_of(dtype).name; }
constexpr int size_of(DType dtype) { return format_of(dtype).size; }
constexpr bool is_float(DType dtype) { return format_of(dtype).exponent_bits > 0; }
constexpr bool is_half(DType dtype) { return dtype == DType::f16 || dtype == DType::bf16; }
// What the contract accumulates in, and computes fused expressions in.
constexpr DType working_type(DType dtype) { return is_half(dtype) ? DType::f32 : dtype; }
// The types whose subnormals a flush-to-zero mode loses.
constexpr bool is_flushed(DType dtype) { return dtype == DType::f32 || dtype == DType::bf16; }

class DTypeSet {
 public:
  constexpr DTypeSet(std::initializer_list<DType> members) {
    for (const DType member : members) bits_ |= 1U << static_cast<unsigned>(member);
  }
  static constexpr DTypeSet every() {
    using enum DType;
    return {f16, bf16, f32, f64, i8, u8, i32, i64, boolean};
  }
  [[nodiscard]] constexpr bool has(DType dtype) const {
    return (bits_ >> static_cast<unsigned>(dtype) & 1U) != 0;
  }

 private:
  unsigned bits_ = 0;
};

}  // namespace assay::reference
