"""Runs every sh and python example of the manual on tiny data, and prints how many commands that was.

It starts in a folder with what Systems::make_inputs() makes. Each example gets a copy of that, with the files
that the manual speaks of. As `qestrel`, this script makes a command small and hands it to the real program.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SMALL = ["--dim", "8", "--ff", "8"]

# These take minutes, or need a network or a cluster.
ELSEWHERE = "curl git cmake apptainer srun tensorboard"

FILES = r"""
small="--shards shards --preset tiny --dim 8 --ff 8 --steps 1"
qestrel pretrain $small --out predictor
qestrel pretrain $small --model translator --out translator
qestrel finetune --init predictor --train qe/train --dev qe/dev --steps 30 --rate 0.02 --warmup 2 \
  --out estimator
mv bert encoder
for name in bidirectional bert nmt; do cp -r estimator/model $name; done
for end in src mt pe hter tags; do
  cat qe/{dev,test}.$end >>qe/train.$end; cp qe/*.$end .; cp qe/test.$end new.$end
done
for name in ours theirs; do
  qestrel score --model estimator --src test.src --mt test.mt --out $name.scores --tags $name.tags
done
qestrel score --model estimator --src test.src --mt test.mt --json --out ours.jsonl
sed -i '401,$d' corpus.en corpus.de
mkdir dev data
for side in en de; do
  for name in europarl europarl-v7.de-en commoncrawl.de-en; do
    cp corpus.$side $name.$side; cp $name.$side data
  done
  cp dev.$side dev/newstest2016-ende.$side; cp dev.$side data/newstest2016.$side
done
tar czf dev.tgz dev; rm -r dev dev.en dev.de
tar czf training-parallel-europarl-v7.tgz europarl-v7.de-en.*
cp -r qe data; cp -r qe data/qe/wmt17-en-de
for set in train test; do (echo Source,MT,Post-edit; paste -d, $set.{src,mt,pe}) >$set.csv; done
mv train.csv post-edits.csv; cut -d, -f1,2 test.csv >new.csv
tuv='<tuv xml:lang="%s"><seg>%s</seg></tuv>'
paste corpus.{en,de} | awk -F'\t' -v tuv="$tuv" 'BEGIN { print "<tmx><body>" }
  { printf "<tu>" tuv tuv "</tu>\n", "en", $1, "de", $2 } END { print "</body></tmx>" }' >memory.tmx
"""


def as_qestrel(words):
    with open(os.environ["COMMANDS"], "a") as commands:
        print(words, file=commands)

    def replace(option, *new):
        if option in words:
            place = words.index(option)
            words[place : place + 2] = new

    command = words[0]
    if "--out" in words and command != "score" and os.environ.get("OMPI_COMM_WORLD_RANK") is None:
        shutil.rmtree(words[words.index("--out") + 1], ignore_errors=True)
    if command in ("pretrain", "finetune"):
        replace("--epochs")
        words += ["--steps", "2"]
    if command == "pretrain":
        replace("--preset")
        words += ["--preset", "tiny", *SMALL]
    if command == "finetune" and re.match("google-bert/|FacebookAI/", words[words.index("--init") + 1]):
        replace("--init", "--init", "encoder")
    if "--hold-out" in words:
        replace("--hold-out", "--hold-out", "50")
    if command in ("run", "submit") and words[1] != "my.ini":
        lay_out(ROOT / "launch/recipes" / f"{words[1]}.ini")
        words[0] = "submit"
    if words[0] == "submit":
        words.append("--dry-run")
    os.execv(os.environ["QESTREL"], ["qestrel", *words])


def lay_out(recipe):
    """Puts some text wherever a shipped recipe expects any."""
    for path in map(Path, set(re.findall(r"\{data\}/(\S+)", recipe.read_text()))):
        target = "data" / path
        if path.parts[0] == "qe":
            shutil.copytree("qe", target.parent, dirs_exist_ok=True)
            continue
        target.parent.mkdir(parents=True, exist_ok=True)
        for side, language in (("en", "en"), ("de", "de"), ("de", "es")):
            shutil.copy(f"corpus.{side}", f"{target}.{language}")


def script(path, text):
    Path(path).write_text(f"#!/usr/bin/env bash\n{text}\n")
    Path(path).chmod(0o755)


def examples(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


def prepare():
    subprocess.run(["bash", "-euc", FILES], check=True, stdout=sys.stderr)
    Path("bench").symlink_to(ROOT / "bench")
    recipe = examples(ROOT / "docs/recipes.md", "ini")[0]
    Path("my.ini").write_text(recipe.replace("= paper", "= tiny\ndim = 8\nff = 8").replace("= 10", "= 1"))
    Path("site.ini").write_text(examples(ROOT / "docs/clusters.md", "ini")[0])
    subprocess.run(["qestrel", "run", "my.ini", "--out", "runs/mine"], check=True, stdout=sys.stderr)
    script("run", f'[[ $1 == exec ]] && exec "${{@:2}}"; grep -qE "^(usage:)? +./run $1 " "{ROOT}/run"')
    programs = Path("../programs").resolve()
    programs.mkdir()
    script(programs / "qestrel", f'exec python3 -S "{Path(__file__).resolve()}" "$@"')
    script(programs / "mpirun", f'exec {shutil.which("mpirun")} --allow-run-as-root --oversubscribe "$@"')
    for name in ELSEWHERE.split():
        script(programs / name, "true")
    os.environ["QESTREL"] = shutil.which("qestrel")
    os.environ["COMMANDS"] = str(programs / "commands")
    os.environ["PATH"] = f"{programs}:{os.environ['PATH']}"


def main():
    os.environ["OMP_NUM_THREADS"] = "1"
    prepare()
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]:
        for language, runner in (("sh", ["bash", "-euo", "pipefail", "-c"]), ("python", ["python3", "-c"])):
            for example in examples(page, language):
                folder = shutil.copytree(".", "../example", symlinks=True)
                if "mpirun" in example:  # Its ranks cannot each clear the way
                    shutil.rmtree(f"{folder}/predictor")
                done = subprocess.run([*runner, example], cwd=folder, capture_output=True, text=True)
                if done.returncode != 0:
                    sys.exit(f"In {page.name}:\n{example}\n{done.stderr}")
                shutil.rmtree(folder)
    print(len(Path(os.environ["COMMANDS"]).read_text().splitlines()))


as_qestrel(sys.argv[1:]) if len(sys.argv) > 1 else main()
