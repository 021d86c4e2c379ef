"""Three Triton kernels, each with a fault. mend.patch corrects them."""

import torch
import triton
import triton.language as tl

import assay


@triton.jit
def scale_kernel(x, y, n, factor, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(y + at, factor * tl.load(x + at), mask=at < n)


@assay.operation(
    "x: T[N], factor: f32 -> y: T[N]",
    ["f32"],
    arrays="torch",
    reference=lambda x, factor: factor * x,
)
def test_scale(x, factor):
    y = torch.empty_like(x)
    scale_kernel[(triton.cdiv(x.numel(), 1024),)](x, y, x.numel(), factor, BLOCK=1024)
    return y


@triton.jit
def total_kernel(x, total, n, BLOCK: tl.constexpr):
    at = tl.program_id(0).to(tl.int64) * BLOCK + tl.arange(0, BLOCK)
    part = tl.sum(tl.load(x + at, mask=at < n, other=0.0))
    tl.store(total, tl.load(total) + part)


@assay.operation(
    "x: T[N] -> total: T",
    ["f32"],
    arrays="torch",
    reference=lambda x: x.sum(),
    precision="atomics",
)
def test_total(x):
    total = torch.zeros((), device="cuda")
    total_kernel[(triton.cdiv(x.numel(), 256),)](x, total, x.numel(), BLOCK=256)
    return total


@triton.jit
def relu_kernel(x, y, width, BLOCK: tl.constexpr):
    first = tl.program_id(0) * width
    for start in range(0, width, BLOCK):
        at = start + tl.arange(0, BLOCK)
        value = tl.load(x + first + at, mask=at < width)
        tl.store(y + first + at, tl.maximum(value, 0), mask=at < width)


@assay.operation(
    "x: T[M,N] -> y: T[M,N]",
    ["f16"],
    arrays="torch",
    reference=lambda x: x.relu(),
    where="M <= 1048576, N <= 262144",
)
def test_relu(x):
    y = torch.empty_like(x)
    relu_kernel[(len(x),)](x, y, x.shape[1], BLOCK=1024)
    return y
