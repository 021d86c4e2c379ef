"""Liger's operations, forward and backward: assay check --subject liger_claims.py"""

from collections.abc import Callable

import torch
import torch.nn.functional as F
from liger_kernel.transformers import functional as liger

import assay

Function = Callable[..., object]
EPS = 1e-5
# Liger compiles again for each width, and refuses rows of over 65,536.
ROWS = "1 <= M, 1 <= N <= 65536"


def claim(
    name: str,
    signature: str,
    function: Function,
    reference: Function,
    *,
    where: str = ROWS,
    backward: bool | list[str] = True,
    precision: str = "",
    dtype: str = "f32",
) -> None:
    assay.operation(
        signature,
        dtype,
        name=name,
        arrays="torch",
        reference=reference,
        where=where,
        backward=backward,
        precision=precision,
    )(function)


def normal(x: torch.Tensor) -> torch.Tensor:
    return x * ((x * x).mean(-1, keepdim=True) + EPS).rsqrt()


def rotated(x: torch.Tensor, cos: torch.Tensor, sin: torch.Tensor) -> torch.Tensor:
    low, high = x.chunk(2, -1)
    return torch.cat([low * cos - high * sin, high * cos + low * sin], -1)


def grouped(x: torch.Tensor, w: torch.Tensor, b: torch.Tensor, groups: int) -> torch.Tensor:
    rows = x.reshape(x.shape[0], groups, -1)
    centred = rows - rows.mean(-1, keepdim=True)
    return normal(centred).reshape(x.shape) * w[:, None] + b[:, None]


def jensen_shannon(log_q: torch.Tensor, log_p: torch.Tensor) -> torch.Tensor:
    p, q = log_p.exp(), log_q.exp()
    log_mixture = (0.5 * (p + q)).log()
    return 0.5 * (p * (log_p - log_mixture) + q * (log_q - log_mixture)).sum() / len(p)


MAP = "x: T[M,N] -> y: T[M,N]"
GATE = "a: T[M,N], b: T[M,N] -> y: T[M,N]"
claim("softmax", MAP, lambda x: liger.liger_softmax(x), lambda x: x.softmax(-1))
claim("relu_squared", MAP, lambda x: liger.liger_relu_squared(x), lambda x: x.relu().square())
claim("swiglu", GATE, lambda a, b: liger.liger_swiglu(a, b), lambda a, b: F.silu(a) * b)
claim(
    "geglu",
    GATE,
    lambda a, b: liger.liger_geglu(a, b),
    lambda a, b: F.gelu(a, approximate="tanh") * b,
)
claim(
    "dyt",
    "x: T[M,N], alpha: T[1], gamma: T[N], beta: T[N] -> y: T[M,N]",
    lambda x, alpha, gamma, beta: liger.liger_dyt(x, alpha, gamma, beta),
    lambda x, alpha, gamma, beta: (alpha * x).tanh() * gamma + beta,
)
claim(
    "layer_norm",
    "x: T[M,N], w: T[N], b: T[N] -> y: T[M,N]",
    lambda x, w, b: liger.liger_layer_norm(x, w, b, EPS),
    lambda x, w, b, N: F.layer_norm(x, (N,), w, b, EPS),
)
claim(
    "rms_norm",
    "x: T[M,N], w: T[N] -> y: T[M,N]",
    lambda x, w: liger.liger_rms_norm(x, w, EPS),
    lambda x, w: normal(x) * w,
)
claim(
    "add_rms_norm",
    "x: T[M,N], r: T[M,N], w: T[N] -> y: T[M,N], s: T[M,N]",
    lambda x, r, w: liger.liger_fused_add_rms_norm(x, r, w, EPS),
    lambda x, r, w: (normal(x + r) * w, x + r),
)
claim(
    "modulated_rms_norm",
    "x: T[M,N], w: T[N], scale: T[M,N], shift: T[M,N] -> y: T[M,N]",
    lambda x, w, scale, shift: liger.liger_modulated_rms_norm(x, w, scale, shift, EPS),
    lambda x, w, scale, shift: normal(x) * w * (1 + scale) + shift,
)
claim(
    "poly_norm",
    "x: T[M,N] in -100..100, w: T[3], b: T[1] -> y: T[M,N]",
    lambda x, w, b: liger.liger_poly_norm(x, w, b[0], EPS),
    lambda x, w, b: w[0] * normal(x * x * x) + w[1] * normal(x * x) + w[2] * normal(x) + b,
)
for dtype, precision in (("f32", "atomics"), ("f16", "atomics narrow_sums")):
    claim(
        "group_norm",
        "x: T[M,G*C,N], w: T[G*C], b: T[G*C], groups: T[G,C] -> y: T[M,G*C,N]",
        lambda x, w, b, groups, G, C: liger.liger_group_norm(x, w, b, G * C, G, EPS),
        lambda x, w, b, groups, G: grouped(x, w, b, G),
        where="1 <= M, 1 <= G <= 65535, 1 <= C, 1 <= N, C * N <= 8192",  # more compiles for minutes
        backward=["x", "w", "b"],
        precision=precision,
        dtype=dtype,
    )
claim(
    "rope",
    "q: T[B,H,S,2*D], k: T[B,G,S,2*D], cos: T[S,D] in -1..1, sin: T[S,D] in -1..1"
    " -> q_out: T[B,H,S,2*D], k_out: T[B,G,S,2*D]",
    lambda q, k, cos, sin: liger.liger_rope(
        q.clone(), k.clone(), cos.repeat(1, 1, 2), sin.repeat(1, 1, 2)
    ),
    lambda q, k, cos, sin: (rotated(q, cos, sin), rotated(k, cos, sin)),
    where="1 <= B, 1 <= S, 1 <= H <= 64, 1 <= G <= 64, 1 <= D <= 128",
    backward=["q", "k"],
)
claim(
    "cross_entropy",
    "x: T[M,N], target: i64[M] in 0..N -> loss: T[M]",
    lambda x, target: liger.liger_cross_entropy(x, target, reduction="none"),
    lambda x, target: F.cross_entropy(x, target, reduction="none"),
    where="1 <= M, 1 <= N",
)
claim(
    "linear_cross_entropy",
    "x: T[M,K] in -8..8, w: T[N,K] in -8..8, target: i64[M] in 0..N -> loss: T",
    lambda x, w, target: liger.liger_fused_linear_cross_entropy(x, w, target),
    lambda x, w, target: F.cross_entropy(x @ w.T, target),
    where="1 <= M, 1 <= N, 1 <= K",
)
claim(
    "kl_div",
    "log_q: T[M,N] in -20..0, p: T[M,N] in 1e-6..1 -> loss: T",
    lambda log_q, p: liger.liger_kl_div(log_q, p, reduction="sum"),
    lambda log_q, p: (p * (p.log() - log_q)).sum(),
    backward=["log_q"],
)
claim(
    "jsd",
    "log_q: T[M,N] in -20..0, log_p: T[M,N] in -20..0 -> loss: T",
    lambda log_q, log_p: liger.liger_jsd(log_q, log_p),
    jensen_shannon,
    backward=["log_q"],
)
claim(
    "tvd",
    "p: T[M,N] in 0..1, q: T[M,N] in 0..1 -> loss: T",
    lambda p, q: liger.liger_tvd(p, q, reduction="sum"),
    lambda p, q: 0.5 * (p - q).abs().sum(),
    backward=["p"],
)
