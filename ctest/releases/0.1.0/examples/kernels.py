"""Two functions for `assay check --subject docs/examples/kernels.py`. One is wrong."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

import assay

Array: TypeAlias = NDArray[np.float32]


@assay.kernel("logsumexp", ["f32"], takes=assay.Takes.MANY_AXES)
def logsumexp(a: Array, axes: tuple[int, ...] | None) -> Array:
    with np.errstate(all="ignore"):
        return np.asarray(np.log(np.exp(a).sum(axes)))  # exp overflows from 89 on


@assay.kernel("leaky_relu", ["f32"], expression="where(a > 0, a, a * 0.125)")
def leaky_relu(a: Array, out: Array) -> None:
    with np.errstate(all="ignore"):
        np.copyto(out, np.where(a > 0, a, a * np.float32(0.125)))
