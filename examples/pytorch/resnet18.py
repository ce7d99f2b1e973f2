"""resnet18.py EXTENSION: runs pretrained ResNet-18 with PyTorch's batch norms, residual adds and
ReLUs and then with lanewise's, checks that the outputs agree, and prints their milliseconds."""

import itertools
import statistics
import sys
import time
from collections.abc import Callable
from functools import partial

import torch
import torch.nn.functional as F
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import Tensor

EPSILON = 1e-5
ROUNDS = 9
UNUSED = torch.empty(0)
BatchNorm = Callable[[Tensor, Tensor, Tensor, Tensor, Tensor, float, Tensor | None, bool], Tensor]


def pytorch_batch_norm(
    in_place: bool,
    x: Tensor,
    mean: Tensor,
    variance: Tensor,
    scale: Tensor,
    bias: Tensor,
    epsilon: float,
    residual: Tensor | None,
    relu: bool,
) -> Tensor:
    arguments = (x, scale, bias, mean, variance, False, 0, epsilon)
    if in_place:
        y = torch.native_batch_norm(*arguments, out=(x, UNUSED, UNUSED))[0]
    else:  # as nn.BatchNorm2d does it
        y = torch.batch_norm(*arguments, False)
    if residual is not None:
        y += residual
    return y.relu_() if relu else y


class ResNet18:
    def __init__(self, weights: dict[str, Tensor], batch_norm: BatchNorm) -> None:
        self.weights = weights
        self.batch_norm = batch_norm
        self.seconds: list[float] = []  # in batch_norm, for each forward pass

    def unit(
        self,
        x: Tensor,
        conv: str,
        norm: str,
        stride: int = 1,
        residual: Tensor | None = None,
        relu: bool = True,
    ) -> Tensor:
        kernel = self.weights[f"{conv}.weight"]
        x = F.conv2d(x, kernel, stride=stride, padding=kernel.shape[-1] // 2)
        mean, variance, scale, bias = (
            self.weights[f"{norm}.{name}"]
            for name in ("running_mean", "running_var", "weight", "bias")
        )
        start = time.perf_counter()
        y = self.batch_norm(x, mean, variance, scale, bias, EPSILON, residual, relu)
        self.seconds[-1] += time.perf_counter() - start
        return y

    def block(self, x: Tensor, name: str) -> Tensor:
        shrinks = f"{name}.downsample.0.weight" in self.weights
        y = self.unit(x, f"{name}.conv1", f"{name}.bn1", 2 if shrinks else 1)
        if shrinks:
            x = self.unit(x, f"{name}.downsample.0", f"{name}.downsample.1", 2, relu=False)
        return self.unit(y, f"{name}.conv2", f"{name}.bn2", residual=x)

    def __call__(self, images: Tensor) -> Tensor:
        self.seconds.append(0)
        x = F.max_pool2d(self.unit(images, "conv1", "bn1", 2), 3, 2, 1)
        for layer, block in itertools.product((1, 2, 3, 4), (0, 1)):
            x = self.block(x, f"layer{layer}.{block}")
        return F.linear(x.mean((2, 3)), self.weights["fc.weight"], self.weights["fc.bias"])


def compare(weights: dict[str, Tensor], images: Tensor) -> str:
    networks = [
        ResNet18(weights, partial(pytorch_batch_norm, False)),
        ResNet18(weights, partial(pytorch_batch_norm, True)),
        ResNet18(weights, torch.ops.lanewise.batch_norm_.default),
    ]
    for _ in range(ROUNDS):
        expected, in_place, actual = (network(images) for network in networks)
    for logits in (in_place, actual):
        torch.testing.assert_close(logits, expected, rtol=0, atol=1e-4)
        assert torch.equal(logits.topk(5).indices, expected.topk(5).indices)
    times = " | ".join(f"{1e3 * statistics.median(n.seconds):.2f}" for n in networks)
    return f"{times} | {(actual - expected).abs().max():.1e}"


def main() -> None:
    torch.ops.load_library(sys.argv[1])
    torch.manual_seed(0)
    mapped = load_file(hf_hub_download("timm/resnet18.a1_in1k", "model.safetensors"))
    weights = {name: w.clone() for name, w in mapped.items()}  # the file does not align its floats
    layouts = {"NCHW": torch.contiguous_format, "channels last": torch.channels_last}
    print(
        "| Layout | Batch | Threads | PyTorch | PyTorch in place | lanewise | Largest logit difference |"
    )
    print("| --- " * 7 + "|")
    for (name, layout), batch, threads in itertools.product(layouts.items(), (1, 8), (1, 2)):
        torch.set_num_threads(threads)
        laid_out = {
            k: w.to(memory_format=layout) if w.dim() == 4 else w for k, w in weights.items()
        }
        images = torch.randn(batch, 3, 224, 224).to(memory_format=layout)
        with torch.inference_mode():
            print(f"| {name} | {batch} | {threads} | {compare(laid_out, images)} |")


if __name__ == "__main__":
    main()
