#include "properties/ready/ready.hpp"

#include "properties/ready/references.hpp"

namespace assay::properties {
namespace {

#define EPS "eps: f32 in 1e-6..1e-2"
#define RSTD "rstd: f32[M] in 0.01..100"
#define GATED "gate: T[M,N], up: T[M,N] -> y: T[M,N]"
#define ROTARY "x: T[S,H,2*D], cos: f32[S,D] in -1..1, sin: f32[S,D] in -1..1 -> y: T[S,H,2*D]"

// clang-format off
constexpr ReadySignature signatures[] = {
    {"softmax", "x: T[M,N] -> y: T[M,N]", ready::softmax},
    {"scaled_softmax", "x: T[M,N], scale: f32 in 0.01..4 -> y: T[M,N]", ready::softmax},
    {"masked_softmax", "x: T[M,N], mask: bool[M,N], scale: f32 in 0.01..4 -> y: T[M,N]", ready::softmax},
    {"cross_entropy", "logits: T[M,V], targets: i64[M] in 0..V -> loss: f32[M], gradient: T[M,V]", ready::cross_entropy},
    {"attention", "q: T[B,S,D], k: T[B,L,D], v: T[B,L,D], scale: f32 in 0.03..1, causal: bool -> y: T[B,S,D]",
     ready::attention, "L >= 1"},
    {"layer_norm", "x: T[M,N], weight: T[N], bias: T[N], " EPS " -> y: T[M,N], mean: f32[M], rstd: f32[M]",
     ready::layer_norm, "N >= 1"},
    {"add_layer_norm", "x: T[M,N], residual: T[M,N], weight: T[N], bias: T[N], " EPS " -> y: T[M,N], residual: T[M,N]",
     ready::layer_norm, "N >= 1"},
    {"layer_norm_backward", "dy: T[M,N], x: T[M,N], weight: T[N], mean: f32[M], " RSTD " -> dx: T[M,N], dweight: T[N], dbias: T[N]",
     ready::layer_norm_backward, "N >= 1"},
    {"rms_norm", "x: T[M,N], weight: T[N], " EPS " -> y: T[M,N], rstd: f32[M]", ready::rms_norm, "N >= 1"},
    {"add_rms_norm", "x: T[M,N], residual: T[M,N], weight: T[N], " EPS " -> y: T[M,N], residual: T[M,N]",
     ready::rms_norm, "N >= 1"},
    {"rms_norm_backward", "dy: T[M,N], x: T[M,N], weight: T[N], " RSTD " -> dx: T[M,N], dweight: T[N]",
     ready::rms_norm_backward, "N >= 1"},
    {"swiglu", GATED, ready::swiglu},
    {"geglu", GATED, ready::geglu},
    {"geglu_tanh", GATED, ready::geglu_tanh},
    {"rotary", ROTARY, ready::rotary},
    {"rotary_interleaved", ROTARY, ready::rotary_interleaved},
    {"gather", "table: T[V,D], ids: i64[N] in 0..V -> y: T[N,D]", ready::gather},
    {"scatter_add", "table: T[V,D], ids: i64[N] in 0..V, x: T[N,D] -> table: T[V,D]", ready::scatter_add, "", "atomics"},
    {"cumsum", "x: T[M,N] -> y: T[M,N]", ready::cumsum},
    {"segment_sum", "x: T[N,D], offsets: i32[S+1] offsets in 0..N -> y: T[S,D]", ready::segment_sum},
    {"top_k", "x: T[M,N] -> values: T[M,K], indices: i64[M,K]", ready::top_k, "1 <= K <= N"},
    {"quantise_rows", "x: T[M,N] in -1e6..1e6 -> q: i8[M,N], scale: f32[M]", ready::quantise, "N >= 1"},
    {"quantise_groups", "x: T[M,K*G] in -1e6..1e6 -> q: e4m3[M,K*G], scale: f32[M,K]", ready::quantise, "G in (32, 64, 128)"},
    {"adamw", "p: T[N], g: T[N], m: f32[N], v: f32[N] in 0..1e12, lr: f32 in 1e-4..0.5, beta1: f32 in 0.5..0.95, "
              "beta2: f32 in 0.9..0.999, eps: f32 in 1e-8..1e-3, decay: f32 in 0..0.3, step: i32 in 1..1000 "
              "-> p: T[N], m: f32[N], v: f32[N]", ready::adamw},
    {"matmul", "a: T[M,K], b: T[K,N] -> c: T[M,N]", ready::matmul},
};
// clang-format on

}  // namespace

std::span<const ReadySignature> ready_signatures() { return signatures; }

const ReadySignature& ready_signature(std::string_view name) {
  std::string names;
  for (const ReadySignature& each : signatures) {
    if (each.name == name) return each;
    names += " " + std::string(each.name);
  }
  throw std::invalid_argument("'" + std::string(name) + "' is not one of the ready signatures" +
                              names);
}

}  // namespace assay::properties
