// Shows each of Eigen's findings with no harness. Run it once for each name, as some end the
// process.
//   nvcc -std=c++17 -arch=sm_90 -DNDEBUG --expt-relaxed-constexpr -I EIGEN eigen.cu && ./a.out NAME
#define EIGEN_USE_GPU
#include <cstdio>
#include <string>
#include <unsupported/Eigen/CXX11/Tensor>
#include <vector>

namespace {

using Half = Eigen::half;
using First = Eigen::IndexList<Eigen::type2index<0>>;
using Second = Eigen::IndexList<Eigen::type2index<1>>;

// `offset` elements into its allocation.
template <class T, class... Extent>
auto filled(float value, int offset, Extent... extents) {
  const auto count = (Eigen::Index{1} * ... * extents);
  T* memory = nullptr;
  const std::vector<T> values(count + offset + 1, T(value));
  cudaMalloc(&memory, values.size() * sizeof(T));
  cudaMemcpy(memory, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice);
  using Tensor = Eigen::Tensor<T, sizeof...(Extent), Eigen::RowMajor>;
  return Eigen::TensorMap<Tensor>(memory + offset,
                                  Eigen::array<Eigen::Index, sizeof...(Extent)>{extents...});
}

template <class Out, class Expression>
void show(const Eigen::GpuDevice& gpu, const char* what, Out out, const Expression& expression) {
  out.device(gpu) = expression;
  const cudaError_t launch = cudaGetLastError();
  const cudaError_t error = launch != cudaSuccess ? launch : cudaDeviceSynchronize();
  typename Out::Scalar first{};
  cudaMemcpy(&first, out.data(), sizeof(first), cudaMemcpyDeviceToHost);
  std::printf("%s: %s\n", what,
              error != cudaSuccess ? cudaGetErrorString(error)
                                   : std::to_string(static_cast<float>(first)).c_str());
}

}  // namespace

int main(int count, char** arguments) {
  const std::string name = count > 1 ? arguments[1] : "";
  std::setvbuf(stdout, nullptr, _IONBF, 0);
  const Eigen::GpuStreamDevice stream;
  const Eigen::GpuDevice gpu(&stream);
  if (name == "empty") {
    show(gpu, "sum of nothing, over a 42", filled<float>(42, 0), filled<float>(1, 0, 0).sum());
    show(gpu, "product of nothing, over a 42", filled<float>(42, 0), filled<float>(1, 0, 0).prod());
  } else if (name == "halves") {
    for (const int ones : {3, 7, 2}) {
      show(gpu, ("sum of ones: " + std::to_string(ones)).c_str(), filled<Half>(42, 0),
           filled<Half>(1, 0, ones).sum());
    }
  } else if (name == "half_others") {
    show(gpu, "product of two 3s", filled<Half>(42, 0), filled<Half>(3, 0, 2).prod());
    show(gpu, "min of two 3s", filled<Half>(42, 0), filled<Half>(3, 0, 2).minimum());
    show(gpu, "max of two 3s", filled<Half>(42, 0), filled<Half>(3, 0, 2).maximum());
  } else if (name == "offset") {
    show(gpu, "row sums to an odd address", filled<Half>(0, 1, 2),
         filled<Half>(1, 0, 2, 129).sum(Second{}));
  } else if (name == "odd_rows") {
    show(gpu, "sums of 3 rows of 262248", filled<Half>(0, 0, 3),
         filled<Half>(0, 0, 3, 262248).sum(Second{}));
  } else if (name == "no_columns") {
    show(gpu, "column sums of 33 x 0", filled<float>(0, 0, 0),
         filled<float>(1, 0, 33, 0).sum(First{}));
  } else if (name == "no_planes") {
    show(gpu, "middle sums of 0 x 1 x 0", filled<float>(0, 0, 0, 0),
         filled<float>(1, 0, 0, 1, 0).sum(Second{}));
  } else {
    std::puts("Names: empty halves half_others offset odd_rows no_columns no_planes");
    return 2;
  }
}
