"""converse.py SOURCES TRANSLATIONS HOW COMMAND...: keeps a command open, and asks it one line at a time.

HOW is `fifos` (the named pipes src and mt, opened in the other order), `table` (standard input, with a
header), `bare` (the same without one) or `sources` (those alone).
"""

import os
import signal
import subprocess
import sys
from pathlib import Path

signal.alarm(60)  # An answer that never comes
sources, translations, how, *command = sys.argv[1:]
if how == "fifos":
    os.mkfifo("src")
    os.mkfifo("mt")
program = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
pipes = [open(name, "w") for name in ("mt", "src")] if how == "fifos" else [program.stdin]  # noqa: SIM115
if how == "table":
    print("source\tmt", file=program.stdin, flush=True)
for source, mt in zip(
    *(Path(name).read_text().splitlines() for name in (sources, translations)), strict=True
):
    lines = {"fifos": [mt, source], "sources": [source]}.get(how, [f"{source}\t{mt}"])
    for pipe, line in zip(pipes, lines, strict=True):
        print(line, file=pipe, flush=True)
    print(program.stdout.readline(), end="")
for pipe in pipes:
    pipe.close()
sys.exit(program.stdout.read() or program.wait())
