// The element types, as the reference describes them.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace assay::reference {

enum class DType : std::uint8_t {
  f16,
  bf16,
  f32,
  f64,
  i8,
  u8,
  i32,
  i64,
  boolean,
  e4m3,
  e5m2,
  i16,
  u16,
  u32,
  u64
};

struct Format {
  std::string_view name;
  int size;
  int exponent_bits;  // 0 for integers
  int precision;      // significant bits, without the sign
  bool is_signed;
  std::array<std::string_view, 3> other_names{};  // that a case line may use
  bool has_infinity = true;                       // if not, only the highest magnitude is NaN
};

// In the order of DType. Everything else that the harness knows of a dtype follows from its row.
inline constexpr std::array formats{
    Format{"f16", 2, 5, 11, true, {"float16", "half", "fp16"}},
    Format{"bf16", 2, 8, 8, true, {"bfloat16"}},
    Format{"f32", 4, 8, 24, true, {"float32", "float", "fp32"}},
    Format{"f64", 8, 11, 53, true, {"float64", "double", "fp64"}},
    Format{"i8", 1, 0, 7, true, {"int8"}},
    Format{"u8", 1, 0, 8, false, {"uint8"}},
    Format{"i32", 4, 0, 31, true, {"int32"}},
    Format{"i64", 8, 0, 63, true, {"int64"}},
    Format{"bool", 1, 0, 1, false},
    Format{"e4m3", 1, 4, 4, true, {"float8_e4m3fn", "fp8_e4m3", "f8e4m3"}, false},
    Format{"e5m2", 1, 5, 3, true, {"float8_e5m2", "fp8_e5m2", "f8e5m2"}},
    Format{"i16", 2, 0, 15, true, {"int16"}},
    Format{"u16", 2, 0, 16, false, {"uint16"}},
    Format{"u32", 4, 0, 32, false, {"uint32"}},
    Format{"u64", 8, 0, 64, false, {"uint64"}}};

template <std::size_t Count>
inline constexpr auto first_dtypes = [] {
  std::array<DType, Count> all{};
  for (std::size_t place = 0; place < all.size(); ++place) all[place] = static_cast<DType>(place);
  return all;
}();
inline constexpr auto all_dtypes = first_dtypes<formats.size()>;
// Those of most built-in operations. A few also take fp8, and the rest are only for signatures.
inline constexpr auto basic_dtypes = first_dtypes<static_cast<std::size_t>(DType::boolean) + 1>;

constexpr const Format& format_of(DType dtype) { return formats[static_cast<std::size_t>(dtype)]; }
constexpr std::string_view name_of(DType dtype) { return format_of(dtype).name; }
constexpr int size_of(DType dtype) { return format_of(dtype).size; }
constexpr bool is_float(DType dtype) { return format_of(dtype).exponent_bits > 0; }
constexpr bool is_half(DType dtype) { return is_float(dtype) && size_of(dtype) == 2; }
constexpr bool is_fp8(DType dtype) { return is_float(dtype) && size_of(dtype) == 1; }
// What the contract accumulates in, and computes fused expressions in.
constexpr DType working_type(DType dtype) { return is_half(dtype) ? DType::f32 : dtype; }
// The types whose subnormals a flush-to-zero mode loses.
constexpr bool is_flushed(DType dtype) { return dtype == DType::f32 || dtype == DType::bf16; }

class DTypeSet {
 public:
  constexpr DTypeSet(std::initializer_list<DType> members) {
    for (const DType member : members) bits_ |= 1U << static_cast<unsigned>(member);
  }
  // Of the basic ones.
  template <class Test>
  static constexpr DTypeSet where(Test is_member) {
    DTypeSet set{};
    for (const DType dtype : basic_dtypes)
      set.bits_ |= (is_member(dtype) ? 1U : 0U) << static_cast<unsigned>(dtype);
    return set;
  }
  [[nodiscard]] constexpr bool has(DType dtype) const {
    return (bits_ >> static_cast<unsigned>(dtype) & 1U) != 0;
  }

 private:
  unsigned bits_ = 0;
};

inline constexpr DTypeSet every_dtype = DTypeSet::where([](DType) { return true; });
inline constexpr DTypeSet floats = DTypeSet::where(is_float);
inline constexpr DTypeSet numbers =
    DTypeSet::where([](DType dtype) { return dtype != DType::boolean; });

}  // namespace assay::reference
