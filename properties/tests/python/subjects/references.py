"""Functions that are their own references. Each must pass, and fail with PLANTED_ERROR."""

import os

import numpy as np
import torch
import torch.nn.functional as F

import assay

ERROR = float(os.environ.get("PLANTED_ERROR", 0))
MAP = "x: T[M,N] -> y: T[M,N]"
POSITIVE = "x: T[M,N] in 0.01..100 -> y: T[M,N]"
PAIR = "x: T[M,N], z: T[M,N] -> y: T[M,N]"
ROWS = "x: T[M,N] -> y: T[M]"
NORM = "x: T[M,N], w: T[N], b: T[N], eps: f32 in 1e-6..1e-3 -> y: T[M,N]"


class WithWrongGradient(torch.autograd.Function):
    @staticmethod
    def forward(ctx, y):
        return y * (1 + ERROR)

    @staticmethod
    def backward(ctx, g):
        return g * (1 + ERROR)


def claim(name, signature, reference, arrays="torch", where="N >= 1", dtypes="f32", **options):
    def function(**given):
        y = reference(*given.values())
        if arrays == "torch":
            return WithWrongGradient.apply(y)
        return (y * (1 + ERROR)).astype(np.float32)

    options = {"backward": arrays == "torch", "arrays": arrays, "where": where} | options
    assay.operation(signature, dtypes, name=name, reference=reference, **options)(function)


def by_hand(x):
    terms = (x - x.max(-1, keepdim=True).values).exp()
    return terms / terms.sum(-1, keepdim=True)


def written_in_parts(x):
    y = torch.empty(x.shape, dtype=x.dtype, device=x.device)
    y[:, ::2] = x[:, ::2] * 3
    y[:, 1::2] = x[:, 1::2].square()
    y[:, :1] += x[:, -1:]
    return y


def rotated(x, cos, sin):
    a, b = x.chunk(2, -1)
    return x * cos + torch.cat([-b, a], -1) * sin


claim("t_softmax", MAP, lambda x: F.softmax(x, dim=-1), dtypes="f16 f32")
claim("t_by_hand", MAP, by_hand)
claim("t_log_softmax", MAP, lambda x: x.log_softmax(-1))
claim("t_logsumexp", ROWS, lambda x: torch.logsumexp(x, 1))
claim("t_layer_norm", NORM, lambda x, w, b, eps: F.layer_norm(x, w.shape, w, b, eps))
claim("t_rms_norm", NORM, lambda x, w, b, eps: x * (x.pow(2).mean(-1, True) + eps).rsqrt() * w + b)
claim("t_swiglu", PAIR, lambda x, z: F.silu(x) * z)
claim("t_geglu", PAIR, lambda x, z: F.gelu(x) * z)
claim("t_gelu_tanh", MAP, lambda x: F.gelu(x, approximate="tanh"))
claim("t_softplus", MAP, lambda x: F.softplus(x))
claim("t_relu", MAP, lambda x: torch.relu(x) ** 2 + F.leaky_relu(x, 0.125) + x.abs())
claim("t_clamp", PAIR, lambda x, z: torch.where(x > z, x.clamp(-1, 2), torch.maximum(x, -z)))
claim("t_logs", POSITIVE, lambda x: x.log() + x.log2() * x.sqrt() + x.log1p() / x + x**1.5)
claim("t_waves", POSITIVE, lambda x: x.sin() * x.cos() + x.atan() + x.tanh() + torch.erf(x))
claim("t_var", ROWS, lambda x: x.var(-1), where="N >= 2")
claim("t_norm", ROWS, lambda x: torch.linalg.vector_norm(x, dim=-1) + x.amax(-1) - x.amin(-1))
claim("t_prod", "x: T[M,N] in 0.5..2 -> y: T[M]", lambda x: x.prod(-1), where="N <= 20")
claim("t_cumsum", MAP, lambda x: x.flip(0).cumsum(1).roll(1, 1))
claim("t_parts", MAP, lambda x: written_in_parts(x))
claim(
    "t_linear", "x: T[...,K], w: T[N,K], b: T[N] -> y: T[...,N]", lambda x, w, b: F.linear(x, w, b)
)
claim(
    "t_einsum",
    "x: T[B,M,K], w: T[B,N,K] -> y: T[B,M,N]",
    lambda x, w: torch.einsum("bmk,bnk->bmn", x, w),
)
claim("t_rope", "x: T[M,2*N], cos: T[2*N], sin: T[2*N] -> y: T[M,2*N]", rotated)
claim(
    "t_embedding", "w: T[V,N], ids: i64[M] in 0..V -> y: T[M,N]", lambda w, ids: F.embedding(ids, w)
)
claim(
    "t_index_add",
    "x: T[M,N], ids: i64[M] in 0..7 -> y: T[7,N]",
    lambda x, ids: x.new_zeros(7, x.shape[1]).index_add_(0, ids, x),
)
claim(
    "t_cross_entropy",
    "x: T[M,N], t: i64[M] in 0..N -> loss: T",
    lambda x, t: F.cross_entropy(x, t),
    where="M >= 1, N >= 1",
)
claim(
    "t_masked",
    "x: T[M,N], mask: bool[M,N] -> y: T[M,N]",
    lambda x, mask: x.masked_fill(mask, 2.0).t().contiguous().T,
)
claim(
    "t_attention",
    "q: T[M,D], k: T[N,D], v: T[N,D] -> y: T[M,D]",
    lambda q, k, v: F.scaled_dot_product_attention(q, k, v, is_causal=True),
    where="N >= 1, D >= 1",
)
claim("t_sorted", MAP, lambda x: x.sort(-1).values, backward=False)


def scattered(x, ids):
    y = np.zeros((7, x.shape[1]), x.dtype)
    np.add.at(y, ids, x)
    return y


def softmax_in_numpy(x):
    terms = np.exp(x - x.max(axis=-1, keepdims=True))
    return terms / np.sum(terms, axis=-1, keepdims=True)


def in_a_loop(x):
    y = np.empty_like(x)
    for row in range(len(x)):
        y[row] = x[row] * 2 + row
    return y


claim("n_product", "x: T[M,K], w: T[K,N] -> y: T[M,N]", lambda x, w: x @ w, "numpy")
claim("n_softmax", MAP, softmax_in_numpy, "numpy")
claim(
    "n_layer_norm",
    NORM,
    lambda x, w, b, eps: (x - x.mean(1, keepdims=True)) / np.sqrt(x.var(1, keepdims=True) + eps) * w
    + b,
    "numpy",
)
claim("n_scatter", "x: T[M,N], ids: i32[M] in 0..7 -> y: T[7,N]", scattered, "numpy")
claim(
    "n_take",
    "x: T[M,N], ids: i32[M,K] in 0..N -> y: T[M,K]",
    lambda x, ids: np.take_along_axis(x, ids, 1),
    "numpy",
)
claim(
    "n_pad",
    "x: T[M,N] -> y: T[M,N+2]",
    lambda x: np.pad(np.cumsum(x, axis=1), ((0, 0), (1, 1))),
    "numpy",
)
claim("n_choose", PAIR, lambda x, z: np.where(x < z, np.tanh(x), np.clip(z, -1, 1)), "numpy")
claim("n_norm", ROWS, lambda x: np.linalg.norm(x, axis=1) + np.abs(x).max(1), "numpy")
claim("n_sorted", MAP, lambda x: np.sort(x)[:, ::-1], "numpy")
claim("n_loop", MAP, in_a_loop, "numpy", where="M <= 40")
claim("n_scalar", "x: T[N], s: f32 -> y: T", lambda x, s: np.dot(x, x) * s, "numpy")
