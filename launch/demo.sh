#!/usr/bin/env bash
# The demo: demo.sh CATALOGUES OUT, with qestrel and mpirun on PATH. ./run demo calls it.
set -euo pipefail

catalogues=$1
out=$2
recipes=$(dirname "${BASH_SOURCE[0]}")/recipes

cat <<'TEXT'
This runs the whole pipeline on two MPI ranks, on the German messages of git, gettext, glib and coreutils.
Its QE labels come from errors made on purpose, not from post-edits. So it shows that Qestrel works here,
and its figures say nothing about real machine translation.
TEXT

# On the CPU, since two ranks cannot share one GPU.
rm -rf "$out"
mpirun -n 2 --oversubscribe --bind-to none --mca btl self,sm \
  qestrel run "$recipes/demo.ini" --data "$catalogues" --out "$out" --device cpu --threads 1

source="The file could not be opened because the directory does not exist."
good="Die Datei konnte nicht geöffnet werden, weil das Verzeichnis nicht existiert."
damaged="Die Zweig konnte opened geöffnet Benutzer, weil das ungültige nicht Datei."

cat <<TEXT

The score is the share of words that a post-editor would have to change, so lower is better. Here are a good
and a damaged translation of "$source", with their bad words marked:

TEXT
qestrel score --model "$out/final" --device cpu --show \
  --src <(printf '%s\n' "$source" "$source") --mt <(printf '%s\n' "$good" "$damaged")

cat <<TEXT

The test set's charts are in $out/report.html.

For your own data, take parallel text (corpus.en, corpus.de) and post-edited translations
(train.src, train.mt, train.pe, and the same for dev):

  ./run exec qestrel shard --langs en de --corpus corpus --vocab-size 4000 --out runs/shards
  ./run exec qestrel pretrain --shards runs/shards --preset tiny --epochs 3 --out runs/predictor
  ./run exec qestrel finetune --init runs/predictor --train train --dev dev --out runs/estimator
  ./run exec qestrel score --model runs/estimator --src new.src --mt new.mt
TEXT
