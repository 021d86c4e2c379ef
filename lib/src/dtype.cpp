#include "assay/dtype.hpp"

#include <array>

namespace assay {
namespace {

struct Description {
  std::string_view name;
  int size;
};

Description describe(DType dtype) {
  constexpr std::array<Description, 9> descriptions{{{"f16", 2},
                                                     {"bf16", 2},
                                                     {"f32", 4},
                                                     {"f64", 8},
                                                     {"i8", 1},
                                                     {"u8", 1},
                                                     {"i32", 4},
                                                     {"i64", 8},
                                                     {"bool", 1}}};
  const auto index = static_cast<std::size_t>(dtype);
  return index < descriptions.size() ? descriptions[index] : Description{"an unknown dtype", 0};
}

}  // namespace

int size_of(DType dtype) { return describe(dtype).size; }

std::string_view name_of(DType dtype) { return describe(dtype).name; }

}  // namespace assay
