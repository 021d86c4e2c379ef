"""Every use of the package `assay` that docs/subjects.md describes."""

import math
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

import assay
from assay import Allows, Empty, Form, Nan, Takes

Array: TypeAlias = NDArray[Any]

np.seterr(all="ignore")
assay.release("2.5")

LAYOUTS = Takes.STRIDED_INPUTS | Takes.STRIDED_OUTPUT | Takes.NEGATIVE_STRIDES
AXES = Takes.LAST_AXIS | Takes.ONE_AXIS | Takes.MANY_AXES | Takes.NO_AXES
OTHERS = (Takes.DENSE, Allows.NOTHING, Nan.PROPAGATES, Nan.UNSUPPORTED, Empty.GIVES_IDENTITY)


@assay.kernel("add", ["f32", "i8"], takes=LAYOUTS | Takes.BROADCASTING | Takes.IN_PLACE)
def add(a: Array, b: Array, out: Array) -> None:
    np.add(a, b, out=out)


@assay.kernel(
    "sum", ["f16>f32"], takes=AXES, allows=Allows.VARYING_BITS | Allows.NARROW_ACCUMULATOR
)
def total(a: Array, axes: tuple[int, ...] | None, dtype: DTypeLike) -> Array:
    return np.asarray(a.sum(axes, dtype))


@assay.kernel("argmax", "i32", takes=Takes.ONE_AXIS, empty=Empty.UNSUPPORTED, alignment=8)
def argmax(a: Array, axis: int | None) -> Array:
    return np.asarray(a.argmax(axis))


@assay.kernel(
    "var",
    ["f32"],
    takes=Takes.CORRECTION,
    allows=Allows.ERROR_BY_MEAN,
    max_elements=1000,
    max_magnitude=1e6,
)
def var(a: Array, correction: float) -> Array:
    if a.size <= max(correction, 0):
        raise assay.Unsupported("too few elements")
    return np.asarray(a.astype(np.float64).var(ddof=correction), np.float32)


@assay.kernel("fill", ["i32"], arrays="numpy", needs_gpu=False, takes=Takes.COMPILES_ON_DEMAND)
def fill(out: Array, value: int) -> None:
    out.fill(value)


@assay.kernel(
    "maximum", ["f32"], nan=Nan.IGNORED, allows=Allows.EITHER_ZERO | Allows.FLUSHED_SUBNORMALS
)
def maximum(a: Array, b: Array) -> Array:
    return np.asarray(np.fmax(a, b))


@assay.kernel("cast", ["f32>i32"], allows=Allows.UNSATURATED_CASTS)
def cast(a: Array, dtype: DTypeLike) -> Array:
    return a.astype(dtype)


@assay.kernel("hypot", ["f32"], ulps=3, ulps_of_one=1, reference=lambda a, b: math.hypot(a, b))
def hypot(a: Array, b: Array) -> Array:
    return np.asarray(np.hypot(a, b))


@assay.kernel(
    "positives", ["i32"], form=Form.REDUCTION, reference=lambda a: (sum(x > 0 for x in a), 0.0)
)
def positives(a: Array) -> Array:
    return np.asarray((a > 0).sum(), np.int32)


@assay.kernel("reverse", ["i32"], form=Form.ROWS, reference=lambda a: a[::-1])
def reverse(a: Array) -> Array:
    return a[..., ::-1] if a.ndim > 0 else a


@assay.kernel("halve", ["i32"], form=Form.MAP, reference=lambda a: a // 2)
def halve(a: Array) -> Array:
    return np.asarray(a >> 1)
