"""What the jobs share: the choice of sizes and peers, and how Qestrel and a peer are started."""

import json
import os
import re
import sys
import tempfile
from argparse import Namespace
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from bench.case import Contender, Figure
from bench.inputs import Inputs
from bench.peers.text import read_lines
from bench.process import Command, Finished, flags, run

PEER_SETTINGS = {
    # Freed memory is kept. Page faults otherwise cost PyTorch a fifth of its time.
    "GLIBC_TUNABLES": f"glibc.malloc.mmap_max=0:glibc.malloc.trim_threshold={2**36}",
    # oneDNN's kernels for every shape stay compiled.
    "ONEDNN_PRIMITIVE_CACHE_CAPACITY": "8192",
    "LRU_CACHE_CAPACITY": "8192",
    # Qestrel has fetched the encoder by then.
    "HF_HUB_OFFLINE": "1",
}


class Suite:
    def __init__(self, options: Namespace) -> None:
        self.options = options
        self.inputs = Inputs(options)
        self.device: str = options.device
        self.on_gpu = self.device == "cuda"
        self.warm: set[str] = set()
        self.cores = sorted(os.sched_getaffinity(0))
        self.bf16 = self.on_gpu or bool(re.search(r"\b(avx512|amx)_bf16", Path("/proc/cpuinfo").read_text()))

    def sizes[T](self, table: Mapping[str, T]) -> list[tuple[str, T]]:
        return [row for row in table.items() if not self.options.sizes or row[0] in self.options.sizes]

    def counts(self, cpu: tuple[int, int], cuda: tuple[int, int]) -> list[tuple[str, int]]:
        small, large = map(self.inputs.scaled, cuda if self.on_gpu else cpu)
        return self.sizes({"small": small, "large": large})

    def wanted(self, peers: Mapping[str, Contender]) -> dict[str, Contender]:
        words = [] if self.options.no_peers else self.options.peers or [""]
        return {name: peer for name, peer in peers.items() if any(word in name for word in words)}

    def torch_peers(
        self, library: str, peer: Callable[[list[str]], Figure], long: bool, wide: bool
    ) -> dict[str, Contender]:
        """Only a long job repays compiling, and in a long job of wide layers fp32 cannot beat native bf16."""
        best = "bf16" if self.bf16 else "fp32"
        precisions = [best] if self.on_gpu or (long and wide) else dict.fromkeys(["fp32", best])
        settings = {f"{library}-{each}-eager": flags(precision=each) for each in precisions}
        if long:
            settings[f"{library}-{best}-compile"] = [*flags(precision=best), "--compile"]
        return self.wanted({name: partial(peer, each) for name, each in settings.items()})

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        with tempfile.TemporaryDirectory(dir=self.options.work) as folder:
            yield Path(folder)

    def qestrel(self, *arguments: str | Path) -> Command:
        return ["qestrel", *arguments, *flags(device=self.device, threads=len(self.cores))]

    def peer(
        self, module: str, *arguments: str, timed_whole: bool = False
    ) -> tuple[Finished, dict[str, Any]]:
        """Runs a module of bench/peers, and returns its figures too."""
        variables = PEER_SETTINGS | {
            "PYTHONPATH": f"{Path(__file__).parents[1]}:{os.getenv('PYTHONPATH', '')}".rstrip(":"),
            "OMP_NUM_THREADS": str(len(self.cores)),
            "TORCHINDUCTOR_CACHE_DIR": str(self.options.work / "compiled"),
        }
        compute = flags(device=self.device, threads=len(self.cores))
        program = [sys.executable, "-m", f"bench.peers.{module}"]
        if timed_whole and module not in self.warm:  # Its libraries are then in the page cache
            run([*program, "--help"], variables)
            self.warm.add(module)
        finished = run([*program, *arguments, *compute], variables)
        return finished, json.loads(finished.output.splitlines()[-1])

    def converted(self, module: str, model: Path) -> Path:
        """A Qestrel model in a peer's own format."""
        made_from = (model / "config.json").read_text()
        return self.inputs.kept(
            module, made_from, lambda out: self.peer(module, *flags(model=model, out=out))
        )

    def rate(self, count: int, command: Command) -> Figure:
        """Of the whole process."""
        finished = run(command)
        lines = finished.output.split("\n")[:-1]
        return Figure(count / finished.seconds, finished.megabytes, lines, f"{finished.seconds:.2f} s")

    def peer_rate(self, count: int, long: bool, module: str, *arguments: str) -> Figure:
        """A long job stands for one of hours, so there the peer's imports and compiling are not counted."""
        with self.scratch() as folder:
            finished, figures = self.peer(
                module, *arguments, *flags(out=folder / "out"), timed_whole=not long
            )
            lines = read_lines(folder / "out") if (folder / "out").is_file() else []
        seconds = figures["seconds"] if long else finished.seconds
        notes = [f"{seconds:.2f} s" + f" of {finished.seconds:.2f}" * long, figures.get("note")]
        return Figure(count / seconds, finished.megabytes, lines, "; ".join(filter(None, notes)))
