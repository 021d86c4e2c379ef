// A reference from text such as "sum(abs(a - b))", for an operation that the catalogue lacks.
#pragma once

#include "reference/catalogue/operations.hpp"

namespace assay::reference {

struct Expression {
  Element element;
  Fold fold = Fold::none;
  int inputs = 0;
};

// Throws std::invalid_argument, naming the place and the cause.
Expression parse_expression(std::string_view text);

}  // namespace assay::reference
