// Which tensors become views. No memory is touched.
#include "assay/dlpack.hpp"

#include <cuda_runtime.h>
#include <gmock/gmock.h>

namespace assay {
namespace {

using testing::AllOf;
using testing::HasSubstr;

// DLPack 1.0's DLManagedTensorVersioned, which the distribution's header may lack.
struct Versioned {
  struct {
    std::uint32_t major = 1;
    std::uint32_t minor = 0;
  } version;
  std::uint64_t flags = 0;
  DLTensor dl_tensor{};
};

class Dlpack : public testing::Test {
 protected:
  void SetUp() override {
    if (cudaGetDevice(&tensor.device.device_id) != cudaSuccess) GTEST_SKIP() << "there is no GPU";
  }

  float values[2] = {};
  std::int64_t extent = 2;
  DLTensor tensor{values, {kDLCUDA, 0}, 1, {kDLFloat, 32, 1}, &extent, nullptr, 0};
  AnyView output;
  AnyConstView input;
};

TEST_F(Dlpack, OnlyTheEightBitFloatsThatCudaHasAreTaken) {
  tensor.dtype = {10, 8, 1};
  EXPECT_EQ(from_dlpack(tensor, input).message(), "");
  EXPECT_EQ(input.dtype, DType::e4m3);
  tensor.dtype = {12, 8, 1};
  EXPECT_EQ(from_dlpack(tensor, input).message(), "");
  EXPECT_EQ(input.dtype, DType::e5m2);
  tensor.dtype = {8, 8, 1};  // an e4m3 with infinities
  EXPECT_EQ(from_dlpack(tensor, input).code(), ErrorCode::dtype);
}

TEST_F(Dlpack, AnotherDevicesTensorIsRefused) {
  const std::string current = std::to_string(tensor.device.device_id++);
  const auto names_both = AllOf(HasSubstr("on device " + std::to_string(tensor.device.device_id)),
                                HasSubstr("current device is " + current));
  EXPECT_THAT(from_dlpack(tensor, output).message(), names_both);
  EXPECT_THAT(from_dlpack(tensor, input).message(), names_both);
  EXPECT_THAT(from_dlpack(Versioned{.version = {}, .dl_tensor = tensor}, input).message(),
              names_both);
  EXPECT_EQ(output.data, nullptr);
  EXPECT_EQ(input.data, nullptr);
}

TEST_F(Dlpack, ManagedAndPinnedMemoryBelongToNoDevice) {
  for (const DLDeviceType type : {kDLCUDAHost, kDLCUDAManaged}) {
    tensor.device = {type, 5};
    EXPECT_TRUE(from_dlpack(tensor, output).ok());
  }
}

TEST_F(Dlpack, AReadOnlyTensorCanBeAnInputAndNoOutput) {
  constexpr std::uint64_t read_only = 1;
  constexpr std::uint64_t copied = 2;
  Versioned managed{.version = {}, .flags = read_only | copied, .dl_tensor = tensor};
  EXPECT_THAT(from_dlpack(managed, output).message(), HasSubstr("read-only"));
  EXPECT_EQ(output.data, nullptr);
  EXPECT_TRUE(from_dlpack(managed, input).ok());
  EXPECT_EQ(input.data, values);
  managed.flags = copied;
  EXPECT_TRUE(from_dlpack(managed, output).ok());
  EXPECT_EQ(output.data, values);
}

TEST_F(Dlpack, AnUnknownMajorVersionIsRefused) {
  const Versioned managed{.version = {.major = 2}, .dl_tensor = tensor};
  EXPECT_THAT(from_dlpack(managed, input).message(), HasSubstr("major version 2"));
}

TEST_F(Dlpack, OnlyAScalarMayHaveANullShape) {
  tensor.shape = nullptr;
  EXPECT_EQ(from_dlpack(tensor, output).code(), ErrorCode::null_pointer);
  tensor.ndim = 0;
  EXPECT_TRUE(from_dlpack(tensor, output).ok());
}

}  // namespace
}  // namespace assay
