"""PyTorch's own CUDA kernels, and cuDNN as PyTorch calls it, on the tensors of a case."""

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import gelu, silu

aten = torch.ops.aten
EPSILON, BATCH_WEIGHT = 1e-5, 0.1

# Returns what lanewise's y, or after a backward pass its da, should equal, if anything.
Job = Callable[[], Tensor | None]


class Tensors(NamedTuple):
    inputs: list[Tensor]
    y: Tensor
    dy: Tensor
    da: Tensor
    db: Tensor
    arrays: list[Tensor]  # in the order of bench::ChannelArrays


def batch_norm(mode: str, last: bool, t: Tensors) -> dict[str, Job]:
    training, backward = mode.startswith("train"), mode.endswith("backward")
    x, dy = t.inputs[0], t.dy
    channels = x.shape[-1 if last else 1]
    scale, bias, mean, variance = (array[:channels] for array in t.arrays[:4])
    if last:  # as four dimensions in PyTorch's channels_last format
        x, dy = (v.view(v.shape[0], -1, 1, channels).permute(0, 3, 1, 2) for v in (x, dy))
    forward = x, scale, bias, mean, variance, training, BATCH_WEIGHT, EPSILON

    def native() -> Tensor:
        y, *saved = aten.native_batch_norm(*forward)
        if backward:
            y, *_ = aten.native_batch_norm_backward(
                dy, x, scale, mean, variance, *saved, training, EPSILON, [True] * 3
            )
        return y.permute(0, 2, 3, 1) if last else y

    def cudnn() -> None:
        _, *saved, reserve = aten.cudnn_batch_norm(*forward)
        if backward:
            aten.cudnn_batch_norm_backward(x, dy, scale, mean, variance, *saved, EPSILON, reserve)

    # cuDNN has no gradient for inference.
    return {"pytorch": native} | ({"cudnn": cudnn} if training or not backward else {})


def elementwise(kind: str, function: str, t: Tensors) -> Job:
    a, b, c, d = (t.inputs + t.inputs[-1:] * 3)[:4]
    y, dy = t.y, t.dy
    step = torch.full((), 1e4, device=a.device)

    def first(result: Tensor, *_others: Tensor) -> Tensor:
        return result

    def adam() -> None:
        torch._fused_adam_(
            [a], [b], [c], [d], [], [step],
            lr=1e-3, beta1=0.9, beta2=0.999, weight_decay=0, eps=1e-8, amsgrad=False, maximize=False,
        )  # fmt: skip

    jobs: dict[str, Job] = {
        "unary identity": lambda: y.copy_(a),
        "unary relu": lambda: torch.clamp_min(a, 0, out=y),
        "unary sigmoid": lambda: torch.sigmoid(a, out=y),
        "unary gelu": lambda: gelu(a),
        "unary silu": lambda: silu(a),
        "binary add": lambda: torch.add(a, b, out=y),
        "binary sub": lambda: torch.sub(a, b, out=y),
        "binary mul": lambda: torch.mul(a, b, out=y),
        "binary div": lambda: torch.div(a, b, out=y),
        "unary_backward relu": lambda: aten.threshold_backward(dy, y, 0),
        "unary_backward gelu": lambda: aten.gelu_backward(dy, a),
        "binary_backward add": lambda: first(t.da.copy_(dy), dy.sum_to_size(b.shape)),
        "binary_backward mul": lambda: first(dy * b, (dy * a).sum_to_size(b.shape)),
        "chain swiglu": lambda: silu(a).mul_(b),
        "chain bias_gelu_residual": lambda: gelu(a + b).add_(c),
        "chain normalize": lambda: (a - b).div_(c),
        "chain axpy": lambda: torch.add(a, b, alpha=0.5, out=y),
        "chain adam": adam,
    }
    return jobs[f"{kind} {function}"]


def peers(case: str, t: Tensors) -> dict[str, Job]:
    kind, function, *_ = case.split()
    if kind == "batch_norm":
        return batch_norm(function, case.endswith("last"), t)
    return {"pytorch": elementwise(kind, function, t)}


def touched(case: str, t: Tensors) -> list[Tensor]:
    """What an elementwise case must read and write, once each."""
    kind, function, *_ = case.split()
    if function == "adam":
        return t.inputs + t.inputs[1:]
    if kind == "binary_backward":
        return [t.dy, t.da, t.db] + (t.inputs if function != "add" else [])
    return t.inputs + ([t.dy, t.da] if kind == "unary_backward" else [t.y])
