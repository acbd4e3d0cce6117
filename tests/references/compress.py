"""compress.py NAME: writes a text file NAME, and NAME.gz, .xz, .bz2 and .zst with each format's own tool."""

import bz2
import gzip
import lzma
import random
import subprocess
import sys
from pathlib import Path

name = sys.argv[1]
random.seed(1)
text = "".join(f"{random.random()}\n" for _ in range(30_000)).encode()
Path(name).write_bytes(text)
for ending, library in (("gz", gzip), ("xz", lzma), ("bz2", bz2)):
    Path(f"{name}.{ending}").write_bytes(library.compress(text))
subprocess.run(["zstd", "--quiet", name], check=True)
