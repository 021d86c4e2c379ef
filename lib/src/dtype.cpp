#include "assay/dtype.hpp"

#include <array>

namespace assay {
namespace {

struct Description {
  std::string_view name;
  int size;
};

Description describe(DType dtype) {
#define ASSAY_DESCRIPTION(enumerator, Type, name, bytes) Description{name, bytes},
  constexpr std::array descriptions{ASSAY_DTYPES(ASSAY_DESCRIPTION)};
#undef ASSAY_DESCRIPTION
  const auto index = static_cast<std::size_t>(dtype);
  return index < descriptions.size() ? descriptions[index] : Description{"an unknown dtype", 0};
}

}  // namespace

int size_of(DType dtype) { return describe(dtype).size; }

std::string_view name_of(DType dtype) { return describe(dtype).name; }

}  // namespace assay
