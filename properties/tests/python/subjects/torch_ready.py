"""PyTorch's own version of each ready operation, judged by the ready reference."""

import torch
import torch.nn.functional as F

import assay

FLOATS = "f16 bf16 f32 f64"
# By default cuBLAS may round partial sums to 16 bits: docs/findings.md.
torch.backends.cuda.matmul.allow_bf16_reduced_precision_reduction = False
torch.backends.cuda.matmul.allow_fp16_reduced_precision_reduction = False


def ready(signature, dtypes=FLOATS, **options):
    return assay.operation(signature, dtypes, arrays="torch", **options)


def wide(x):
    return x if x.dtype == torch.float64 else x.float()


@ready("softmax")
def softmax(x):
    return x.softmax(-1)


@ready("scaled_softmax")
def scaled_softmax(x, scale):
    return (wide(x) * scale).softmax(-1).to(x.dtype)


@ready("masked_softmax")
def masked_softmax(x, mask, scale):
    y = (wide(x) * scale).masked_fill(mask, -torch.inf).softmax(-1)
    return y.masked_fill(mask, 0).to(x.dtype)


@ready("cross_entropy")
def cross_entropy(logits, targets):
    x = wide(logits).clone().requires_grad_()
    loss = F.cross_entropy(x, targets, reduction="none")
    loss.sum().backward()
    return loss.float(), x.grad.to(logits.dtype)


@ready("attention")
def attention(q, k, v, scale, causal):
    y = F.scaled_dot_product_attention(wide(q), wide(k), wide(v), is_causal=causal, scale=scale)
    return y.to(q.dtype)


@ready("layer_norm")
def layer_norm(x, weight, bias, eps, M, N):
    y, mean, rstd = torch.native_layer_norm(wide(x), (N,), wide(weight), wide(bias), eps)
    return y.to(x.dtype), mean.float().reshape(M), rstd.float().reshape(M)


@ready("add_layer_norm")
def add_layer_norm(x, residual, weight, bias, eps, N):
    residual += x
    return F.layer_norm(residual, (N,), weight, bias, eps)


@ready("layer_norm_backward", "f32")
def layer_norm_backward(dy, x, weight, mean, rstd, N):
    wanted = [True, True, True]
    return torch.ops.aten.native_layer_norm_backward(
        dy, x, (N,), mean, rstd, weight, weight, wanted
    )


@ready("rms_norm")
def rms_norm(x, weight, eps, N):
    return F.rms_norm(x, (N,), weight, eps), (wide(x).square().mean(-1) + eps).rsqrt().float()


@ready("add_rms_norm")
def add_rms_norm(x, residual, weight, eps, N):
    residual += x
    return F.rms_norm(residual, (N,), weight, eps)


@ready("rms_norm_backward")
def rms_norm_backward(dy, x, weight, rstd):
    normal, slope = wide(x) * rstd[:, None], wide(dy) * weight
    dx = rstd[:, None] * (slope - normal * (slope * normal).mean(-1, keepdim=True))
    return dx.to(x.dtype), (dy * normal).sum(0).to(x.dtype)


@ready("swiglu")
def swiglu(gate, up):
    return F.silu(gate) * up


@ready("geglu")
def geglu(gate, up):
    return F.gelu(gate) * up


@ready("geglu_tanh")
def geglu_tanh(gate, up):
    return F.gelu(gate, approximate="tanh") * up


def turned(a, b, cos, sin):
    cos, sin = cos[:, None], sin[:, None]
    return a * cos - b * sin, b * cos + a * sin


@ready("rotary")
def rotary(x, cos, sin, D):
    return torch.cat(turned(x[..., :D], x[..., D:], cos, sin), -1).to(x.dtype)


@ready("rotary_interleaved")
def rotary_interleaved(x, cos, sin):
    return torch.stack(turned(x[..., ::2], x[..., 1::2], cos, sin), -1).flatten(-2).to(x.dtype)


@ready("gather")
def gather(table, ids):
    return F.embedding(ids, table)


@ready("scatter_add", "f32 f64")
def scatter_add(table, ids, x):
    table.index_add_(0, ids, x)


# On a GPU it accumulates in the input's type, and a long row's bits vary: docs/findings.md.
@ready("cumsum", precision="narrow_sums atomics" if torch.cuda.is_available() else "")
def cumsum(x):
    return x.cumsum(-1)


@ready("segment_sum", "f32 f64", where="S >= 1")
def segment_sum(x, offsets):
    return torch.segment_reduce(x, "sum", offsets=offsets, unsafe=True)


@ready("top_k")
def top_k(x, K):
    return x.topk(K)


@ready("quantise_rows", "f16 bf16 f32")
def quantise_rows(x):
    scale = (x.float().abs().amax(-1) / 127).clamp_min(1e-10)
    return (x.float() / scale[:, None]).round().to(torch.int8), scale


@ready("quantise_groups", "f16 bf16 f32")
def quantise_groups(x, M, K, G):
    groups = x.float().reshape(M, K, G)
    scale = (groups.abs().amax(-1) / 448).clamp_min(1e-10)
    return (groups / scale[..., None]).clamp(-448, 448).to(torch.float8_e4m3fn).flatten(1), scale


@ready("adamw", "f32")
def adamw(p, g, m, v, lr, beta1, beta2, eps, decay, step):
    from torch.optim.adamw import adamw

    rates = {"beta1": beta1, "beta2": beta2, "lr": lr, "weight_decay": decay, "eps": eps}
    adamw(
        [p], [g], [m], [v], [], [torch.tensor(step - 1.0)], amsgrad=False, maximize=False, **rates
    )


@ready("matmul")
def matmul(a, b):
    return a @ b
