// An expression, a functor and a reducer of your own, each in one pass.
#include <assay/fused.cuh>
#include <cstdio>

struct Point {
  float x, y;
};

struct Length {
  __device__ float operator()(const Point& point) const { return hypotf(point.x, point.y); }
};

struct Centroid {
  using Accumulator = Point;

  __device__ Point identity() const { return {0, 0}; }
  __device__ Point lift(const Point& point) const { return point; }
  __device__ Point combine(const Point& a, const Point& b) const { return {a.x + b.x, a.y + b.y}; }
  __device__ Point finish(const Point& total, std::int64_t count) const {
    return {total.x / static_cast<float>(count), total.y / static_cast<float>(count)};
  }
};

struct Data {
  Point points[2] = {{3, 4}, {5, 12}};
  Point centre = {};
  __half scaled[2] = {};
  float squared_error = 0;
};

int main() {
  assay::Context context;
  if (!context.status().ok()) {
    std::puts(context.status().message().c_str());
    return 77;
  }
  Data host;
  Data* device = nullptr;
  cudaMalloc(&device, sizeof(Data));
  cudaMemcpy(device, &host, sizeof(Data), cudaMemcpyHostToDevice);

  const auto points = assay::view(&device->points[0], {2});
  const auto lengths = assay::map(Length{}, points);  // nothing has run yet
  const bool ok =
      assign(context, assay::view(&device->scaled[0], {2}), 2 * lengths + 1).ok() &&
      sum(context, assay::view(&device->squared_error, {}), square(lengths - 10)).ok() &&
      reduce(context, assay::view(&device->centre, {}), Centroid{}, points).ok();

  cudaMemcpy(&host, device, sizeof(Data), cudaMemcpyDeviceToHost);
  cudaFree(device);
  const float longest = __half2float(host.scaled[1]);
  std::printf("scaled %g, squared error %g, centre (%g, %g)\n", longest, host.squared_error,
              host.centre.x, host.centre.y);
  return ok && longest == 27 && fabsf(host.squared_error - 34) < 1e-3F && host.centre.y == 8 ? 0
                                                                                             : 1;
}
