"""The best FLOP/s of a large matrix product: the ceiling that pretraining is measured against."""

import timeit
from collections.abc import Callable

import torch
from torch.nn import functional as F

from bench.peers.cli import parse, report


def main() -> None:
    args = parse()
    size = 8192 if args.device == "cuda" else 2048
    a = torch.randn(
        size, size, device=args.device, dtype=torch.bfloat16 if args.precision == "bf16" else None
    )
    products: list[Callable[[], object]] = [lambda: F.linear(a, a)[0, 0].item()]
    if args.device == "cpu":
        # On AMD processors oneDNN is about twice as fast as the MKL that PyTorch calls for fp32.
        blocked = a.to_mkldnn()
        products.append(lambda: F.linear(blocked, blocked))
    report(flops=2 * size**3 / min(min(timeit.repeat(each, number=1, repeat=20)) for each in products))


if __name__ == "__main__":
    main()
