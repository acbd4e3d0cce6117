"""The steady speed at which PyTorch trains one predictor, or the translator.

The batches are spread evenly over the corpus's lengths. Each is trained on once before the clock starts, so
that the timed steps compile nothing and meet no new shape. A token is a real piece, not padding.
"""

import random

from sentencepiece import SentencePieceProcessor

from bench.peers.cli import parse_pretraining, report
from bench.peers.runtime import Runtime, adam, update
from bench.peers.text import like_lengths, read_parallel
from bench.peers.transformer import Predictor, Translator


def main() -> None:
    args = parse_pretraining(translator=bool)
    runtime = Runtime(args, training=True)
    vocabulary = SentencePieceProcessor(args.vocabulary)
    pairs = read_parallel(vocabulary.encode, args.src, args.tgt)
    every = like_lengths([(len(source), len(target)) for source, target in pairs], args.batch_tokens)
    every = every[:-1] or every  # The last is not full
    batches = [every[int((step + 0.5) * len(every) / args.steps)] for step in range(args.steps)]
    random.Random(1).shuffle(batches)
    model = runtime.prepare((Translator if args.translator else Predictor)(len(vocabulary), vars(args)))
    optimiser = adam([{"params": model.parameters(), "lr": 1e-4}])

    def train() -> float:
        for batch in batches:
            inputs = model.inputs(runtime, [pairs[i][0] for i in batch], [pairs[i][1] for i in batch])
            with runtime.autocast():
                loss = model(*inputs)
            update(model, optimiser, loss)
        if not loss.isfinite():
            raise SystemExit("the loss is not finite")
        return runtime.seconds()

    start, end = train(), train()
    tokens = sum(len(side) for batch in batches for i in batch for side in pairs[i])
    report(tokens_per_second=tokens / (end - start))


if __name__ == "__main__":
    main()
