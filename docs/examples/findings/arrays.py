"""Shows the Python libraries' findings with no harness: python3 arrays.py numpy|torch|cupy|liger"""

import os
import sys
from math import inf, nan


def show(what: str, got: object, right: object) -> None:
    print(f"{what}: {got}, not {right}")


def numpy() -> None:
    import numpy as np

    show("column sums of 4100 f16 ones", np.ones((4100, 2), "f2").sum(0), 4100)
    show(
        "column products of f16 300, 300, 1/256",
        np.array([[300] * 2, [300] * 2, [1 / 256] * 2], "f2").prod(0),
        351.5,
    )
    show("(-inf) ** 0.5", np.power(np.full(2, -inf), np.float64(0.5)), inf)


def torch() -> None:
    import torch as t

    def gpu(values: object, dtype: t.dtype) -> t.Tensor:
        return t.tensor(values, dtype=dtype, device="cuda")

    show("gelu(-inf)", t.nn.functional.gelu(gpu(-inf, t.float32)).item(), -0.0)
    show("f64 to f16", gpu(1 + 2**-11 + 2**-40, t.float64).half().item(), 1 + 2**-10)
    show("f64 to bf16", gpu(1 + 2**-8 + 2**-40, t.float64).bfloat16().item(), 1 + 2**-7)
    show("i32 to bf16", gpu(2**30 + 2**22 + 1, t.int32).bfloat16().item(), 2**30 + 2**23)
    show("logsumexp of 70000 f16 zeros", gpu([0] * 70000, t.float16).logsumexp(0).item(), 11.16)
    rows = gpu([[-30000, -31184, -10528, 6528]], t.float16)
    show("last running sum of four f16", rows.cumsum(-1)[0, -1].item(), -65184)
    rows = gpu([[0.1] * 50000] * 2, t.bfloat16)
    show("last running sum of 50000 bf16 tenths", rows.cumsum(-1)[0, -1].item(), 4992)
    t.manual_seed(0)
    left, right = t.randint(-3, 4, (6, 14)), 4 * t.randn(14, 2)
    left, right = left.cuda().bfloat16(), right.cuda().bfloat16()
    wrong = (left @ right != (left.double() @ right.double()).bfloat16()).sum()
    show("elements of a small bf16 product that are not correctly rounded", wrong.item(), 0)


def cupy() -> None:
    import cupy as cp

    show("sum of three f16", cp.array([22.171875, 48.96875, 82.1875], "f2").sum(), 153.375)
    show("sum of f16 30000 x 4 and -30000 x 4", cp.array([30000] * 4 + [-30000] * 4, "f2").sum(), 0)
    show("product of f16 300, 300, 1/256", cp.array([300, 300, 1 / 256], "f2").prod(), 351.5)
    two_nans = cp.ones(257)
    two_nans[1] = two_nans[256] = nan
    show("argmin with NaN at 1 and 256", two_nans.argmin(), 1)
    show("argmax with NaN at 1 and 256", two_nans.argmax(), 1)
    show("argmax of rows 1, NaN, NaN, 1", cp.array([[1, nan, nan, 1]] * 2).argmax(1), [1, 1])
    filled = cp.ones(1)
    filled.fill(-0.0)
    show("fill(-0.0)", filled, -0.0)
    show("log(-5e-324)", cp.log(cp.array(-5e-324)), nan)
    show("f32 2 ** -126 / 2", cp.array(2**-126, "f4") / cp.float32(2), 2**-127)


def liger() -> None:
    import torch as t

    if t.cuda.is_available():
        t.set_default_device("cuda")
    else:
        os.environ["TRITON_INTERPRET"] = "1"
    import triton.language as tl
    from liger_kernel.ops import group_norm

    if not t.cuda.is_available():
        group_norm.rsqrt = lambda x: tl.rsqrt(x)  # the interpreter has no libdevice
    for values, right in (([1000.1, 1000.2], 0.998), ([10001.0, 10002.0], 1.0)):
        y = group_norm.LigerGroupNormFunction.apply(
            t.tensor([[values]]), t.ones(1), t.zeros(1), 1, 1, 1e-5
        )
        show(f"group norm of {values}", y.flatten().tolist(), [-right, right])
    if t.cuda.is_available():  # the interpreter has no bf16 atomics
        x, weight, bias = (t.ones(shape).half().requires_grad_() for shape in ((1, 1, 1), 1, 1))
        y = group_norm.LigerGroupNormFunction.apply(x, weight, bias, 1, 1, 1e-5)
        y.backward(t.full_like(y, 1025))
        show("f16 gradient of a group norm's bias", bias.grad.item(), 1025)


if __name__ == "__main__":
    {"numpy": numpy, "torch": torch, "cupy": cupy, "liger": liger}[sys.argv[1]]()
