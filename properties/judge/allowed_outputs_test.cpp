#include "properties/judge/allowed_outputs.hpp"

#include <gtest/gtest.h>

#include "properties/case/line.hpp"
#include "properties/case/values.hpp"

namespace assay::properties {
namespace {

// The shortcuts for huge tensors, against the same data written out in full.
TEST(AllowedOutputs, RepetitionChangesNoResult) {
  for (const char* line :
       {"op=add dtype=i32 shape=70001 values=list:1,2,3 b.values=blocks:10,20,30 set=5:9,70000:8",
        "op=add dtype=i32 shape=9000x3 values=list:1,2,3,4 b.shape=3 b.set=1:7 set=20000:0",
        "op=add dtype=i32 shape=9000x3 values=bits b.shape=9000x1 b.values=blocks:1,2",
        "op=sum dtype=i32 shape=40000x3 axes=1 values=list:1,2,3,4,5,6,7 set=100:50",
        "op=sum dtype=i32 shape=3x40000 axes=0 values=blocks:1,2,3,4 set=100:50",
        "op=sum dtype=i32 shape=70001x3 axes=0 values=bits set=100:50",
        "op=argmax dtype=i8 shape=200x3x400 axes=0,2 values=list:1,5,2,5,3,0,1 set=1:0,239999:5",
        "op=last_positive dtype=i32 shape=70001 values=list:-1,1,-1 set=70000:-1",
        "op=softmax dtype=f16 shape=2x70001 values=list:1,2,3 set=70005:9"}) {
    const Case test = parse_line(line);
    const Problem problem = resolve(test);
    std::vector<fixtures::Pattern> compact;
    std::vector<fixtures::Pattern> written_out;
    for (int input = 0; input < test.op->inputs; ++input) {
      compact.push_back(pattern_of(test, problem.inputs[input], input));
      written_out.push_back({{}, 1, {}});
      for (Index index = 0; index < problem.inputs[input].stored.count(); ++index) {
        written_out.back().table.push_back(compact.back().at(index));
      }
    }
    AllowedOutputs quick(test, problem, compact, 30);
    AllowedOutputs plain(test, problem, written_out, 30);
    for (Index first = 0; first < problem.output.count();) {
      const auto [end, period] = quick.stretch_from(first);
      for (Index index = first; index < end; ++index) {
        ASSERT_EQ(quick.at(first + (index - first) % period).ideal, plain.at(index).ideal)
            << line << " at " << index;
      }
      first = end;
    }
  }
}

}  // namespace
}  // namespace assay::properties
