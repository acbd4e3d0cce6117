"""The text, shards and models that the jobs start from. Each is made when first needed, and kept."""

import hashlib
import json
import shutil
import sys
from argparse import Namespace
from collections.abc import Callable
from functools import cached_property
from itertools import cycle, islice
from pathlib import Path

from bench.peers.text import MAX_PIECES, read_lines, write_lines
from bench.process import Failure, flags, run

DEMO_CATALOGUES = ("git.mo", "coreutils.mo", "glib20.mo", "gettext-tools.mo")


def model_folder(path: Path) -> Path:
    return path / "model" if (path / "model").is_dir() else path


class Inputs:
    def __init__(self, options: Namespace) -> None:
        self.options = options

    def scaled(self, count: int) -> int:
        return max(2, round(count * self.options.scale))

    def kept(self, name: str, made_from: object, make: Callable[[Path], object]) -> Path:
        """The folder that `make` fills, unless it was made from the same things before."""
        folder: Path = self.options.work / f"{name}-{hashlib.sha1(str(made_from).encode()).hexdigest()[:8]}"
        if not folder.exists():
            print(f"(making {folder.name}) ", end="", file=sys.stderr, flush=True)
            partial = folder.with_suffix(".partial")
            shutil.rmtree(partial, ignore_errors=True)
            partial.mkdir(parents=True)
            make(partial)
            partial.rename(folder)
        return folder

    def output_of(self, name: str, *arguments: str | Path) -> Path:
        def make(folder: Path) -> None:
            run(["qestrel", *arguments, "--out", folder / "out"])
            shutil.rmtree(folder / "out" / "checkpoints", ignore_errors=True)

        return self.kept(name, arguments, make) / "out"

    @cached_property
    def synthetic(self) -> Path:
        """QE sets, whose sources and post-edits are the corpus as plain, clean text that a peer can read."""
        if not self.options.corpus and not self.options.demo_text:
            raise Failure("there is no text: give --corpus")
        corpus = self.options.corpus or [self.options.demo_text / name for name in DEMO_CATALOGUES]
        return self.output_of("text", "synthesize", "--langs", *self.options.langs, "--corpus", *corpus)

    @cached_property
    def parallel(self) -> Path:
        """A folder with the corpora `train` and `dev`."""

        def make(folder: Path) -> None:
            for part in ("train", "dev"):
                for side, language in zip(("src", "pe"), self.options.langs, strict=True):
                    shutil.copy(self.synthetic / f"{part}.{side}", folder / f"{part}.{language}")

        return self.kept("parallel", self.synthetic, make)

    @property
    def sides(self) -> list[Path]:
        return [self.parallel / f"train.{language}" for language in self.options.langs]

    def shards(self, dev: bool = False) -> Path:
        corpora = flags(corpus=self.parallel / "train") + flags(dev=self.parallel / "dev") * dev
        limits = flags(vocab_size=self.options.vocab_size, max_pieces=MAX_PIECES)
        return self.output_of("shards", "shard", "--langs", *self.options.langs, *corpora, *limits)

    @property
    def pieces(self) -> int:
        return json.loads((self.shards() / "manifest.json").read_text())["vocabulary_size"]

    @property
    def qe(self) -> Path:
        return self.options.qe or self.synthetic

    def qe_set(self, parts: str, pairs: int) -> Path:
        """The prefix of a set of that size: the parts ("test dev") in a row, and again if they run out."""

        def make(folder: Path) -> None:
            for suffix in ("src", "mt", "hter", "tags"):
                files = [self.qe / f"{part}.{suffix}" for part in parts.split()]
                if suffix != "tags" or all(file.exists() for file in files):
                    lines = [line for file in files for line in read_lines(file)]
                    write_lines(folder / f"set.{suffix}", islice(cycle(lines), pairs))

        return self.kept("set", (self.qe, parts, pairs), make) / "set"

    def to_score(self, pairs: int) -> list[str]:
        prefix = self.qe_set("test dev train", pairs)
        return flags(src=f"{prefix}.src", mt=f"{prefix}.mt")

    def trained(self, name: str, steps: int, *arguments: str) -> Path:
        length = flags(steps=self.scaled(steps), warmup=self.scaled(steps // 5), device=self.options.device)
        return self.output_of(name, *arguments, *length) / "model"

    def pretrained(self, name: str, model: str, steps: int) -> Path:
        if given := getattr(self.options, name):
            return model_folder(given)
        settings = flags(shards=self.shards(), model=model, preset=self.options.preset, batch_tokens=2048)
        return self.trained(name, steps, "pretrain", *settings)

    def finetuned(self, name: str, init: Callable[[], object], steps: int) -> Path:
        if given := getattr(self.options, name):
            return model_folder(given)
        settings = flags(init=init(), train=self.qe / "train", dev=self.qe_set("dev", self.scaled(100)))
        return self.trained(name, steps, "finetune", *settings)

    @property
    def encoder(self) -> str:
        """One step of fine-tuning downloads it, so that no timed run does."""

        def fetch(folder: Path) -> None:
            pairs = self.qe_set("dev", 2)
            settings = flags(init=self.options.encoder, train=pairs, dev=pairs, steps=1, out=folder / "run")
            run(["qestrel", "finetune", *settings])
            shutil.rmtree(folder / "run")

        self.kept("encoder", self.options.encoder, fetch)
        return self.options.encoder

    @property
    def predictor(self) -> Path:
        return self.pretrained("predictor", "bidirectional", 150)

    @property
    def translator(self) -> Path:
        return self.pretrained("translator", "translator", 1000)

    @property
    def estimator(self) -> Path:
        return self.finetuned("estimator", lambda: self.predictor, 150)

    @property
    def bert_estimator(self) -> Path:
        return self.finetuned("bert_estimator", lambda: self.options.encoder, 20)
