"""Triton kernels as users write them. With FAULTY, each has the fault that its comment names."""

import os

import torch
import triton
import triton.language as tl

import assay

FAULTY = tl.constexpr("FAULTY" in os.environ)
DEVICE = triton.runtime.driver.active.get_active_torch_device()


def claim(signature, reference, dtypes="f32", **options):
    return assay.operation(signature, dtypes, reference=reference, arrays="torch", **options)


@triton.jit
def add_kernel(x, y, out, n, BLOCK: tl.constexpr):
    at = tl.program_id(0).to(tl.int64) * BLOCK + tl.arange(0, BLOCK)
    if FAULTY:
        a = tl.load(x + at)  # no mask
    else:
        a = tl.load(x + at, at < n)
    tl.store(out + at, a + tl.load(y + at, at < n), at < n)


@claim("x: T[N], y: T[N] -> out: T[N]", lambda x, y: x + y)
def test_mask(x, y):
    assert x.is_cuda and x.device == DEVICE
    out = torch.empty(x.shape, dtype=x.dtype, device="cuda")
    with torch.cuda.device(x.device):
        add_kernel[(triton.cdiv(x.numel(), 256),)](x, y, out, x.numel(), BLOCK=256)
    return out


@triton.jit
def total_kernel(x, total, n, BLOCK: tl.constexpr):
    at = tl.program_id(0).to(tl.int64) * BLOCK + tl.arange(0, BLOCK)
    part = tl.sum(tl.load(x + at, at < n, 0.0))
    if FAULTY:
        tl.store(total, tl.load(total) + part)  # not atomic
    else:
        tl.atomic_add(total, part)


@claim("x: T[N] -> total: T", lambda x: x.sum(), precision="atomics")
def test_race(x, total):
    total.zero_()
    total_kernel[(triton.cdiv(x.numel(), 128),)](x, total, x.numel(), BLOCK=128)


@triton.jit
def reverse_kernel(x, n, BLOCK: tl.constexpr):
    row, at = x + tl.program_id(0).to(tl.int64) * n, tl.arange(0, BLOCK)
    values = tl.load(row + at, at < n)
    if not FAULTY:
        tl.debug_barrier()
    tl.store(row + n - 1 - at, values, at < n)  # another warp has yet to read it


@claim("x: T[M,N] -> x: T[M,N]", lambda x: x.flip(-1), where="1 <= N <= 256")
def test_race_within_a_program(x, M, N):
    reverse_kernel[(M,)](x, N, BLOCK=256)


@triton.jit
def double_kernel(x, n, BLOCK: tl.constexpr):
    at = tl.program_id(0).to(tl.int64) * BLOCK + tl.arange(0, BLOCK)
    inside = at < n - 1 if FAULTY else at < n  # the last element is left out
    tl.store(x + at, 2 * tl.load(x + at, inside), inside)


@claim("x: T[N] -> x: T[N]", lambda x: 2 * x, "f16")
def test_spare_threads(x, N):
    double_kernel[(triton.cdiv(N, 16),)](x, N, BLOCK=16, num_warps=4)


@triton.jit
def log_kernel(x, BLOCK: tl.constexpr):
    at = tl.program_id(0).to(tl.int64) * BLOCK + tl.arange(0, BLOCK)
    tl.store(x + at, tl.log(tl.load(x + at)))


@claim("x: T[N] in 1..9 -> x: T[N]", lambda x: x.log())
def test_spare_threads_that_branch(x, N):
    log_kernel[(N,)](x, BLOCK=1, num_warps=4)


@triton.jit
def squares_kernel(x, y, n, BLOCK: tl.constexpr):
    at, program = tl.arange(0, BLOCK), tl.program_id(0).to(tl.int64)
    row = tl.load(x + program * n + at, at < n, 0.0)
    tl.store(y + program, tl.sum(row * row))


@claim("x: T[M,N] -> y: T[M]", lambda x: (x * x).sum(-1), where="1 <= N <= 64")
def test_lanes_that_round_differently(x, y, M, N):
    squares_kernel[(M,)](x, y, N, BLOCK=64)


@triton.autotune([triton.Config({"BLOCK": each}) for each in (64, 32, 128)], key=["n"])
@triton.jit
def tuned_kernel(x, y, n, BLOCK: tl.constexpr):
    at = tl.program_id(0).to(tl.int64) * (64 if FAULTY and BLOCK == 32 else BLOCK) + tl.arange(
        0, BLOCK
    )
    tl.store(y + at, -tl.load(x + at, at < n), at < n)  # blocks of 32 leave gaps


@claim("x: T[N] -> y: T[N]", lambda x: -x)
def test_configuration(x, N):
    y = torch.empty_like(x)
    tuned_kernel[lambda meta: (triton.cdiv(N, meta["BLOCK"]),)](x, y, N)
    return y


@claim("x: T[N] -> total: T", lambda x: x.sum(), precision="atomics")
def test_unwritten(x, N):
    total = x.new_empty(())
    if not FAULTY or N == 0:
        total.zero_()
    if N > 0:
        accumulate_kernel[(triton.cdiv(N, 128),)](x, total, N, BLOCK=128)
    return total


@triton.jit
def accumulate_kernel(x, total, n, BLOCK: tl.constexpr):
    at = tl.program_id(0).to(tl.int64) * BLOCK + tl.arange(0, BLOCK)
    tl.atomic_add(total, tl.sum(tl.load(x + at, at < n, 0.0)))  # to memory that was never set


@triton.jit
def spread_kernel(x, y, n, BLOCK: tl.constexpr):
    program = tl.program_id(0) if FAULTY else tl.program_id(0).to(tl.int64)
    at = program * BLOCK + tl.arange(0, BLOCK)  # wraps at 2^31
    tl.store(y + at, tl.load(x + at, at < n), at < n)


@claim("x: T[N] -> y: T[N]", lambda x: x)
def test_after_zeros(x, N):
    y = torch.zeros_like(x)
    spread_kernel[(triton.cdiv(N, 1024),)](x, y, N, BLOCK=1024)
    return y


@triton.jit
def product_kernel(a, b, c, M, N, K, TILE: tl.constexpr):
    rows = tl.program_id(0).to(tl.int64) * TILE + tl.arange(0, TILE)[:, None]
    columns = tl.program_id(1).to(tl.int64) * TILE + tl.arange(0, TILE)[None, :]
    total = tl.zeros((TILE, TILE), tl.float32)
    for first in range(0, K - 1 if FAULTY else K, TILE):  # a last tile of one term is dropped
        k = first + tl.arange(0, TILE).to(tl.int64)
        left = tl.load(a + rows * K + k[None, :], (rows < M) & (k[None, :] < K), 0.0)
        right = tl.load(b + k[:, None] * N + columns, (k[:, None] < K) & (columns < N), 0.0)
        total = tl.dot(left, right, total)
    tl.store(c + rows * N + columns, total, (rows < M) & (columns < N))


@claim("a: T[M,K], b: T[K,N] -> c: T[M,N]", lambda a, b: a @ b, "f16", where="N <= 65535")
def test_product(a, b, c, M, N, K):
    product_kernel[(triton.cdiv(M, 32), triton.cdiv(N, 32))](a, b, c, M, N, K, TILE=32)


@triton.jit
def softmax_kernel(x, y, n, BLOCK: tl.constexpr):
    at, first = tl.arange(0, BLOCK), tl.program_id(0).to(tl.int64) * n
    row = tl.load(x + first + at, at < n, -float("inf")).to(tl.float32)
    terms = tl.exp(row - tl.max(row))
    tl.store(y + first + at, terms / tl.sum(terms), at < n)


@triton.jit
def softmax_backward_kernel(g, y, dx, n, BLOCK: tl.constexpr):
    at, first = tl.arange(0, BLOCK), tl.program_id(0).to(tl.int64) * n
    slope = tl.load(g + first + at, at < n, 0.0).to(tl.float32)
    row = tl.load(y + first + at, at < n, 0.0).to(tl.float32)
    tl.store(dx + first + at, row * (slope - tl.sum(slope * row)), at < n)


class Softmax(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x):
        y = torch.empty_like(x)
        softmax_kernel[(len(x),)](x, y, x.shape[1], BLOCK=512)
        ctx.save_for_backward(y)
        return y

    @staticmethod
    def backward(ctx, g):
        (y,) = ctx.saved_tensors
        dx = torch.empty_like(y)
        g = g if FAULTY else g.contiguous()  # its strides are ignored
        softmax_backward_kernel[(len(y),)](g, y, dx, y.shape[1], BLOCK=512)
        return dx


@claim(
    "x: T[M,N] -> y: T[M,N]", lambda x: x.softmax(-1), "f16", where="1 <= N <= 512", backward=True
)
def test_softmax(x):
    return Softmax.apply(x)
