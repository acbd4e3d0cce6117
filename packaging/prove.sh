#!/usr/bin/env bash
# Installs Qestrel twice outside the checkout, from a package of the working tree and from a git URL of its
# last commit, and has each do the README's main job with an empty environment.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
QESTREL_HOME=$(realpath -m "${QESTREL_HOME:-$root/.build}") # The clone shares the compiler's cache
export QESTREL_HOME QESTREL_BACKEND=cpu
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# main_job PREFIX
main_job() {
  mkdir "$1-home"
  cd "$1-home"
  env -i HOME="$PWD" PATH="$1/bin:/usr/bin:/bin" bash -euo pipefail <<'JOB'
qestrel --version
[[ $(qestrel --complete run wmt17-q) == wmt17-quick ]]
seq 100000 37 200000 | sed 's/./& /g' >corpus.en
tr 0-9 a-j <corpus.en >corpus.de
qestrel shard --langs en de --corpus corpus --vocab-size 40 --out shards
mpirun -n 2 --allow-run-as-root --oversubscribe --bind-to none --mca btl self,sm \
  qestrel pretrain --shards shards --preset tiny --dim 32 --ff 64 --steps 100 --threads 1 --out predictor </dev/null
qestrel synthesize --langs en de --corpus corpus --out qe
qestrel finetune --init predictor --train qe/train --dev qe/dev --epochs 5 --threads 1 --out estimator
qestrel score --model estimator --src qe/test.src --mt qe/test.mt >test.scores
qestrel eval --gold qe/test.hter --pred test.scores --json | grep -oE '^.*"pearson":0\.[5-9][0-9]*'
JOB
}

"$root/run" install "$work/packaged"
main_job "$work/packaged"

git clone --quiet "file://$root" "$work/clone"
"$work/clone/run" install "$work/cloned"
rm -rf "$work/clone"
# The second must be its own build, and not the first one out of a cache.
[[ $(cd "$work/packaged/conda-meta" && echo qestrel-*) != $(cd "$work/cloned/conda-meta" && echo qestrel-*) ]]
main_job "$work/cloned"
echo "Both installations did the main job."
