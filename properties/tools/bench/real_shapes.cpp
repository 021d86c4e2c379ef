#include "properties/tools/bench/real_shapes.hpp"

namespace assay::properties {

std::vector<std::string> real_shape_lines() {
  return {
      // From common networks.
      "op=softmax dtype=f32 shape=1x128256 axes=1",
      "op=softmax dtype=f32 shape=32x151936 axes=1",
      "op=argmax dtype=bf16 shape=16x128256 axes=1",
      "op=logsumexp dtype=f32 shape=256x32000 axes=1",
      "op=softmax dtype=bf16 shape=4096x128256 axes=1",
      "op=softmax dtype=f16 shape=64x12x197x197 axes=3",
      "op=softmax dtype=bf16 shape=8x32x2048x2048 axes=3",
      "op=softmax dtype=f32 shape=16384x8 axes=1",
      "op=softmax dtype=f32 shape=16x19x512x1024 axes=1",
      "op=argmax dtype=f32 shape=16x19x512x1024 axes=1",
      "op=mean dtype=f16 shape=256x2048x7x7 axes=2,3",
      "op=mean dtype=f16 shape=256x7x7x2048 axes=1,2",
      "op=var dtype=f16 shape=256x56x56x64 axes=0,1,2",
      "op=var dtype=f16 shape=8x32x10x64x64 axes=2,3,4",
      "op=var dtype=bf16 shape=16384x4096 axes=1",
      "op=var dtype=f32 shape=64x768 axes=1",
      "op=sum dtype=bf16 shape=8192x4096 axes=0",
      "op=sum dtype=bf16 shape=16384x8x2048 axes=1",
      "op=max dtype=bf16 shape=16384x56x128 axes=2",
      "op=add dtype=bf16 shape=128x4096",
      "op=add dtype=f16 shape=256x64x56x56 b.shape=64x1x1",
      "op=mul dtype=bf16 shape=16384x4096 b.shape=16384x1",
      "op=mul dtype=bf16 shape=8192x14336 strides=28672,1 b.strides=28672,1",
      "op=add dtype=f16 shape=16x16x1024x1024 b.shape=16x1x1x1024",
      "op=copy dtype=bf16 shape=16x32x2048x128 strides=8388608,128,4096,1",
      "op=copy dtype=f16 shape=256x224x224x3 strides=150528,224,1,50176",
      "op=cast dtype=u8 shape=256x3x224x224 strides=150528,1,672,3 out.dtype=f32",
      "op=copy dtype=f16 shape=256x56x56x256 strides=802816,56,1,3136",
      // The random shapes of 512 MB that release 0.1.0 was slowest on.
      "op=argmax dtype=bf16 shape=17x157903x100 strides=100,1700,1 axes=1",
      "op=var dtype=f32 shape=1577x85109 strides=85110,1 axes=0",
      "op=var dtype=f32 shape=53345x17x148 strides=2533,149,1 axes=2",
      "op=softmax dtype=f32 shape=55x123x6x3303 axes=1",
      "op=var dtype=f16 shape=66x22x1259x146 strides=4127002,187591,149,1 axes=2",
      "op=max dtype=f32 shape=11x2x3982x1056 axes=2",
      "op=softmax dtype=f64 shape=59231x1133 axes=0",
      "op=exp dtype=f16 shape=17374x10x15x103 strides=15600,1560,104,1",
      "op=mean dtype=f32 shape=37x1813753x2 strides=3627506,1,1813753 axes=2",
      "op=mean dtype=f64 shape=762600x8x11 strides=11,8388600,1 axes=2",
      "op=softmax dtype=bf16 shape=451x595200 strides=595203,1 axes=1",
      "op=argmax dtype=f32 shape=1616x83055 strides=83057,1 axes=0",
      "op=argmax dtype=f32 shape=49x24x1158x98 strides=1,5560716,49,56742 axes=2",
  };
}

}  // namespace assay::properties
