#include "properties/contract/offers.hpp"

#include "properties/case/words.hpp"

namespace assay::properties {

Declaration offers_to(std::string subject) {
  // Those of interface version 2. The list never grows: such a module may take a name that it does
  // not know for one that it does.
  constexpr std::string_view names =
      "copy cast fill neg abs relu sqrt rsqrt exp log sin cos tanh sigmoid erf gelu add sub mul "
      "div pow minimum maximum eq lt le where fma sum prod min max argmin argmax any all mean var "
      "norm2 logsumexp softmax tanh_fma swiglu exp_gap gap_or_triple half_residual swap_pair "
      "sum_sqdiff dot nearest sum_pairs range last_positive";
  const std::span dtypes(reference::basic_dtypes.data(), ASSAY_BOOL + 1);
  Declaration declaration{std::move(subject), "", {}, true};
  for (const std::string_view name : split(names, ' ')) {
    const reference::SharedOperation op = declaration.catalogue.find(name);
    for (const DType dtype : dtypes) {
      for (const DType output : dtypes) {
        if (op->dtypes.has(dtype) && op->usually_writes(dtype, output))
          declaration.claims.push_back({op->name, dtype, output, whole_contract});
      }
    }
  }
  return declaration;
}

}  // namespace assay::properties
