"""Runs programs, and measures their time and memory."""

import os
import subprocess
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

Command = Sequence[str | Path]


class Failure(Exception):
    """A program did not do its job. The message ends with what it said."""


@dataclass(frozen=True)
class Finished:
    seconds: float
    megabytes: float  # The peak of the largest process
    output: str
    messages: list[tuple[float, str]]  # Each line of standard error, with its time since the start


def flags(**options: object) -> list[str]:
    return [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]


def run(command: Command, variables: Mapping[str, str] | None = None) -> Finished:
    environment = {**os.environ, **(variables or {})}
    environment.pop("UCX_MEM_EVENTS", None)  # It shortens Qestrel's start, and users don't set it
    with tempfile.TemporaryFile("w+", encoding="utf-8") as output:
        start = time.perf_counter()
        try:
            process = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=output, stderr=subprocess.PIPE, env=environment
            )
        except OSError as error:
            raise Failure(f"{command[0]}: {error.strerror}") from error
        with process:
            lines: Iterable[bytes] = process.stderr or []
            messages = [(time.perf_counter() - start, line.decode(errors="replace")) for line in lines]
            _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        if status != 0:
            said = "".join(line for _, line in messages[-25:])
            ending = os.waitstatus_to_exitcode(status)
            raise Failure(f"{' '.join(map(str, command))} ended with status {ending}\n{said}".strip())
        output.seek(0)
        return Finished(seconds, usage.ru_maxrss / 1024, output.read(), messages)


class GpuMemory:
    """After a `with` block, `megabytes` is the most by which the use of any GPU's memory rose in it."""

    QUERY = ("nvidia-smi", "--query-gpu=index,memory.used", "--format=csv,noheader,nounits")

    def __enter__(self) -> "GpuMemory":
        self.before = run(self.QUERY).output
        self.samples = tempfile.TemporaryFile("w+")
        self.sampler = subprocess.Popen([*self.QUERY, "--loop-ms=100"], stdout=self.samples)
        return self

    def __exit__(self, *_: object) -> None:
        self.sampler.terminate()
        self.sampler.wait()
        used = defaultdict(list)
        with self.samples:
            self.samples.seek(0)
            for line in (self.before + self.samples.read()).splitlines():
                gpu, _comma, amount = line.partition(", ")
                if amount.isdigit():
                    used[gpu].append(int(amount))
        self.megabytes = max((max(each) - each[0] for each in used.values()), default=float("nan"))
