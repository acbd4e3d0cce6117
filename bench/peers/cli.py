"""The options that every peer takes, and its line of figures."""

import argparse
import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from bench.peers.text import write_lines


def parse(**kinds: type) -> argparse.Namespace:
    parser = argparse.ArgumentParser()
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--threads", type=int, required=True)
    parser.add_argument("--precision", default="fp32")
    parser.add_argument("--compile", action="store_true")
    for name, kind in kinds.items():
        how: dict[str, Any] = {"action": "store_true"} if kind is bool else {"type": kind, "required": True}
        parser.add_argument("--" + name.replace("_", "-"), **how)
    return parser.parse_args()


def parse_pretraining(**kinds: type) -> argparse.Namespace:
    sizes = dict.fromkeys(("dim", "ff", "heads", "layers", "batch_tokens", "steps"), int)
    return parse(src=Path, tgt=Path, vocabulary=str, **sizes, **kinds)


def read_config(model: Path) -> dict[str, Any]:
    return json.loads((model / "config.json").read_text())


def report(**figures: object) -> None:
    print(json.dumps(figures), flush=True)


def write_scores(path: Path, units: Iterable[float], model: Path) -> None:
    """On the scale of the model's labels."""
    labels = read_config(model)["labels"]
    write_lines(path, (f"{labels['low'] + unit * (labels['high'] - labels['low']):.6f}" for unit in units))
