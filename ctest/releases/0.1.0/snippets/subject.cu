// Every use of <assay/subject.hpp> that docs/subjects.md describes.
#include <assay/subject.hpp>
#include <cmath>
#include <row_kernels.cuh>

static_assert(ASSAY_ATOMIC_COMBINE && ASSAY_INVALID_CALLS && ASSAY_GRAPHS && ASSAY_CORRECTION &&
              ASSAY_COMPILES_ON_DEMAND);
[[maybe_unused]] constexpr AssayContract every_field{
    .takes = ASSAY_ONE_AXIS | ASSAY_MANY_AXES | ASSAY_NO_AXES | ASSAY_STRIDED_INPUTS |
             ASSAY_STRIDED_OUTPUT | ASSAY_NEGATIVE_STRIDES | ASSAY_BROADCASTING | ASSAY_IN_PLACE,
    .allows = ASSAY_NARROW_ACCUMULATOR | ASSAY_VARYING_BITS | ASSAY_EITHER_ZERO |
              ASSAY_FLUSHED_SUBNORMALS | ASSAY_UNSATURATED_CASTS | ASSAY_ERROR_BY_MEAN,
    .nan = ASSAY_NAN_IGNORED,
    .empty = ASSAY_EMPTY_GIVES_IDENTITY,
    .alignment = 16,
    .ulps = 1,
    .ulps_of_one = 1,
    .max_elements = 1000,
    .max_magnitude = 1e6};

ASSAY_SUBJECT("mine", subject) {
  subject.release(SUBJECT_RELEASE);

  subject
      .add<__half, float>("sum", {.takes = ASSAY_LAST_AXIS, .max_elements = 2000},
                          [](const auto& call) {
                            row_sums<<<call.outer, ROW_THREADS, 0, call.stream>>>(call.a, call.out,
                                                                                  call.length);
                          })
      .only_if([](const auto& call) { return call.outer > 0 && call.inner == 1; }, "no rows");

  subject
      .add<float>("l1", {},
                  [](const auto& call) {
                    if (call.workspace_bytes < sizeof(float)) return cudaErrorInvalidValue;
                    l1<<<1, 1, 0, call.stream>>>(call.a, call.b, call.out,
                                                 static_cast<float*>(call.workspace), call.count);
                    return cudaGetLastError();
                  })
      .workspace([](const auto&) { return sizeof(float); })
      .expression("sum(abs(a - b))");

  subject
      .add<float>("hypot", {.ulps = 3},
                  [](const auto& call) {
                    hypotenuses<<<1, 1, 0, call.stream>>>(call.a, call.b, call.out, call.count);
                  })
      .reference([](double a, double b) { return std::hypot(a, b); });

  subject
      .add<int>("scan", {},
                [](const assay::Call<int>& call) {
                  running_maxima<<<1, 1, 0, call.stream>>>(call.a, call.out, call.count,
                                                           call.length);
                })
      .reference(ASSAY_ROWS, 1, [](const assay::HostRow& row) {
        for (std::int64_t each = 0; each < row.length; ++each) {
          row.want[each] = each == 0 ? row.a[0] : std::fmax(row.a[each], row.want[each - 1]);
          row.error[each] = 0;
        }
      });

  // Wrong on purpose, and listed in stored/mine-known.cases. It also reads the rest of `raw`.
  subject.add<int>("fill", {}, [](const auto& call) {
    const AssayCall& raw = call.raw;
    static_cast<void>(raw.inputs[0].shape[0] + raw.inputs[2].strides[0] + raw.output.rank +
                      raw.input_count + raw.axis_count + raw.axes[0] + raw.correction +
                      raw.real_value + (call.c != nullptr));
    fill_with<<<1, 1, 0, call.stream>>>(~static_cast<int>(raw.integer_value), call.out, call.count);
  });
}
