"""The steady speed at which Marian trains a transformer of the translator's shape, on the same pieces."""

import re
import tempfile
from pathlib import Path

from pymarian import Trainer
from sentencepiece import SentencePieceProcessor

from bench.peers.cli import parse_pretraining, report
from bench.peers.text import MAX_PIECES, read_parallel, write_lines

MODEL = """--type transformer --tied-embeddings-all --transformer-ffn-activation relu
    --transformer-dropout 0.1 --transformer-preprocess n --transformer-postprocess da
    --transformer-postprocess-top n"""
OPTIMISER = "--learn-rate 0.0001 --optimizer-params 0.9 0.98 1e-8 --clip-norm 1"


def main() -> None:
    args = parse_pretraining()
    vocabulary = SentencePieceProcessor(args.vocabulary)
    pairs = read_parallel(vocabulary.encode, args.src, args.tgt)
    source_pieces, target_pieces = (sum(map(len, side)) for side in zip(*pairs, strict=True))
    # Marian counts a batch in source pieces and its speed in target pieces, both with the sentences' ends.
    source_share, target_share = (
        (count + len(pairs)) / (source_pieces + target_pieces) for count in (source_pieces, target_pieces)
    )
    steps = 2 * args.steps  # Its batches are a random sample, and so need more steps to be typical

    with tempfile.TemporaryDirectory() as folder:
        for name, side in zip(("source", "target"), zip(*pairs, strict=True), strict=True):
            write_lines(f"{folder}/{name}", (" ".join(map(str, row)) for row in side))
        write_lines(f"{folder}/pieces.txt", ["</s>", "<unk>", *map(str, range(len(vocabulary)))])
        compute = (
            "--devices 0 --fp16 --workspace 12000"
            if args.device == "cuda"
            else f"--cpu-threads {args.threads} --workspace 1024"
        )
        settings = f"""{MODEL} {OPTIMISER} {compute} --sync-sgd --seed 1 --quiet --log {folder}/log
            --train-sets {folder}/source {folder}/target --vocabs {folder}/pieces.txt {folder}/pieces.txt
            --model {folder}/model.npz --overwrite --shuffle-in-ram --max-length {MAX_PIECES + 1}
            --dim-emb {args.dim} --transformer-dim-ffn {args.ff} --transformer-heads {args.heads}
            --enc-depth {args.layers} --dec-depth {args.layers}
            --mini-batch-words {round(args.batch_tokens * source_share)} --mini-batch 1000 --maxi-batch 100
            --after {args.steps + steps}u --disp-freq {args.steps}u --cost-type ce-mean-words"""
        Trainer(" ".join(settings.split())).train()
        log = Path(folder, "log").read_text()
    timed = [tuple(map(float, line)) for line in re.findall(r"Time ([\d.]+)s : ([\d.]+) words/s", log)[1:]]
    speed = sum(seconds * rate for seconds, rate in timed) / sum(seconds for seconds, _ in timed)
    report(tokens_per_second=speed / target_share)


if __name__ == "__main__":
    main()
