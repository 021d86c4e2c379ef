// The operations that one subject's cases can name: its own, and the built-in ones.
#pragma once

#include <optional>
#include <span>

#include "reference/catalogue/operations.hpp"

namespace assay::reference {

std::span<const SharedOperation> built_in_operations();

class Catalogue {
 public:
  // Gives the name this meaning from `dtype` to `output`. The first meaning of a name also serves
  // the dtypes that have none, so it hides a built-in operation of that name altogether.
  void define(Operation operation, DType dtype, DType output);

  // Null for an unknown name. With no `output`, the meaning that writes its default is preferred.
  [[nodiscard]] SharedOperation find(std::string_view name, std::optional<DType> dtype = {},
                                     std::optional<DType> output = {}) const;
  // One for each name: the built-in ones that are not hidden, then the subject's own.
  [[nodiscard]] std::vector<SharedOperation> operations() const;

 private:
  struct Defined {
    SharedOperation operation;
    DType dtype;
    DType output;
  };

  std::vector<Defined> own_;
};

}  // namespace assay::reference
