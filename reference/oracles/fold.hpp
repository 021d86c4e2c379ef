// The ways in which a row of terms becomes a result.
#pragma once

#include <cstdint>

namespace assay::reference {

enum class Fold : std::uint8_t {
  none,
  sum,
  prod,
  min,
  max,
  argmin,
  argmax,
  any,
  all,
  mean,
  var,
  norm2,
  logsumexp,
  softmax,  // and every other operation from a row to a row
  by_host,  // by a user's function of the whole row
  range,
  last_positive,
};

// What a built-in operation from a row to a row puts in an element's place.
enum class RowResult : std::uint8_t { share, log_share, sum_through, sum_before };

}  // namespace assay::reference
