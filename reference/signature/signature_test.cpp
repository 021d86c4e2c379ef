#include "reference/signature/signature.hpp"

#include <gmock/gmock.h>

namespace assay::reference {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::optional<std::int64_t> value_of(const char* text, std::int64_t n) {
  std::vector<std::string> names{"N"};
  return Formula(text, names).at(std::array{n});
}

TEST(Signature, NamesItsDimensionsAndOperandsInOrder) {
  const Signature signature = parse_signature(
      "x: T[...,2*D] padded aligned 16, ids: i32[E+1] offsets in 0..D, eps: f32 in 1e-6..1e-3"
      " -> scale: e4m3[D/2], x: T[..., 2 * D]",
      "D % 8 == 0, E in (1, 2)");
  EXPECT_THAT(signature.dimensions, ElementsAre("D", "E"));
  EXPECT_THAT(signature.outputs, ElementsAre(3, 0));
  const Operand& x = signature.operands[0];
  EXPECT_TRUE(x.is_input && x.is_output && x.has_batch && !x.dtype);
  EXPECT_EQ(x.spacing, Spacing::padded);
  EXPECT_EQ(x.alignment, 16);
  EXPECT_EQ(signature.operands[1].order, Order::offsets);
  EXPECT_TRUE(signature.operands[2].is_scalar);
  EXPECT_EQ(signature.operands[3].dtype, DType::e4m3);
  EXPECT_EQ(signature.constraints.size(), 2);
}

TEST(Signature, FormulasFollowPythonButASlashRoundsUp) {
  EXPECT_EQ(value_of("N/2", 5), 3);
  EXPECT_EQ(value_of("ceil(N/2)", 5), 3);
  EXPECT_EQ(value_of("N//2", 5), 2);
  EXPECT_EQ(value_of("1 + 2*N - -N % 4", 5), 8);
  EXPECT_EQ(value_of("min(N, 3) * max(N, 3)", 5), 15);
  EXPECT_EQ(value_of("1 <= N <= 4", 5), 0);
  EXPECT_EQ(value_of("N == 0 or 10 % N == 0", 0), 1);
  EXPECT_EQ(value_of("not power_of_two(N)", 64), 0);
  EXPECT_EQ(value_of("1 // N", 0), std::nullopt);
  EXPECT_EQ(value_of("N * N", INT64_MAX), std::nullopt);
}

TEST(Signature, AMistakeIsRefusedWithItsCause) {
  for (const auto& [text, constraints, cause] : std::vector<std::array<std::string, 3>>{
           {"x: T[N]", "", "'->'"},
           {"x: T[N] ->", "", "needs an output"},
           {"x: real[N] -> y: T[N]", "", "'real' is not one of the dtypes"},
           {"x: T[N -> y: T[N]", "", "brackets"},
           {"x: T[N], x: T[N] -> y: T[N]", "", "'x' is named twice"},
           {"x: T[N] -> x: f32[N]", "", "in place"},
           {"x: T[N,...] -> y: T[N]", "", "first axis"},
           {"x: T[N] in 2..1 -> y: T[N]", "", "higher end first"},
           {"x: T[N] distinct -> y: T[N]", "", "integer dtype and a range"},
           {"x: T[N] aligned 12 -> y: T[N]", "", "power of two"},
           {"x: T[N] -> y: T[N] in 0..1", "", "only an input"},
           {"x: T[N+] -> y: T[N]", "", "a number or a name is missing"},
           {"x: T[N] -> y: T[n]", "", "only in case"},
           {"x: T[N] -> y: T[N]", "M > 1", "'M', which is no dimension"}}) {
    const auto parse = [given = text, where = constraints] { parse_signature(given, where); };
    EXPECT_THAT(parse, testing::ThrowsMessage<std::invalid_argument>(HasSubstr(cause))) << text;
  }
}

}  // namespace
}  // namespace assay::reference
