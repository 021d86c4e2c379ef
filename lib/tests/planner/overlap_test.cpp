#include "plan/overlap.hpp"

#include <gtest/gtest.h>

#include <random>
#include <set>

#include "requests.hpp"

namespace assay::detail {
namespace {

std::multiset<std::uintptr_t> bytes_of(const Tensor& tensor) {
  std::multiset<std::uintptr_t> bytes;
  for (Index row = 0; row < tensor.shape[0]; ++row) {
    for (Index column = 0; column < tensor.shape[1]; ++column) {
      const Index offset =
          (row * tensor.strides[0] + column * tensor.strides[1]) * tensor.element_size;
      for (int byte = 0; byte < tensor.element_size; ++byte) {
        bytes.insert(reinterpret_cast<std::uintptr_t>(tensor.data) + offset + byte);
      }
    }
  }
  return bytes;
}

TEST(Planner, OverlapAgreesWithListingEveryByte) {
  std::mt19937 random(1);
  const auto between = [&](int least, int most) {
    return std::uniform_int_distribution(least, most)(random);
  };
  const auto any_tensor = [&] {
    return tensor_at(4096 + between(0, 40), 1 << between(0, 2), {between(1, 4), between(1, 4)},
                     {between(-9, 9), between(-9, 9)});
  };
  for (int trial = 0; trial < 20000; ++trial) {
    const Tensor a = any_tensor();
    const Tensor b = any_tensor();
    const auto a_bytes = bytes_of(a);
    const auto b_bytes = bytes_of(b);
    ASSERT_EQ(may_overlap(a, b), std::any_of(a_bytes.begin(), a_bytes.end(),
                                             [&](auto byte) { return b_bytes.contains(byte); }));
    ASSERT_EQ(may_overlap_itself(a),
              std::adjacent_find(a_bytes.begin(), a_bytes.end()) != a_bytes.end());
  }
}

TEST(Planner, HalvesOfAHugeMatrixDoNotOverlap) {
  constexpr Index side = Index{1} << 20;
  const Tensor left = tensor_at(4096, 4, {side, side / 2}, {side, 1});
  EXPECT_FALSE(may_overlap(left, tensor_at(4096 + 2 * side, 4, {side, side / 2}, {side, 1})));
  EXPECT_TRUE(may_overlap(left, tensor_at(4092 + 2 * side, 4, {side, side / 2}, {side, 1})));
}

}  // namespace
}  // namespace assay::detail
