"""Translates with CTranslate2, from the folder of ctranslate2_export, with Qestrel's limits on the length."""

import sys
import time
from pathlib import Path

from sentencepiece import SentencePieceProcessor

from bench.peers.cli import parse, report
from bench.peers.text import Encoder, in_batches, write_lines


def main() -> None:
    for unused in ("torch", "transformers"):  # Its converters would spend seconds importing them
        sys.modules[unused] = None  # type: ignore[assignment]
    from ctranslate2 import Translator

    start = time.perf_counter()
    args = parse(model=Path, src=str, beam=int, out=Path)
    # On a CPU, a batch for each core is faster than all cores on each batch.
    workers, tokens = (2, 16_000) if args.device == "cuda" else (args.threads, 1000)
    translator = Translator(
        str(args.model),
        args.device,
        compute_type=args.precision,
        inter_threads=workers,
        intra_threads=1,
        max_queued_batches=-1,
    )
    vocabulary = SentencePieceProcessor(str(args.model / "vocab.model"))
    names = vocabulary.id_to_piece(list(range(len(vocabulary))))
    sources = [[names[piece] for piece in row] for row in Encoder(vocabulary.encode).file(args.src)]

    def begin(batch: list[int]) -> list:
        rows = [sources[i] for i in batch]
        limit = 2 * max(map(len, rows)) + 10
        return translator.translate_batch(
            rows, beam_size=args.beam, max_decoding_length=limit, disable_unk=True, asynchronous=True
        )

    begun = in_batches([(len(row),) for row in sources], tokens, begin)
    write_lines(args.out, (vocabulary.decode(each.result().hypotheses[0]) for each in begun))
    report(seconds=time.perf_counter() - start)


if __name__ == "__main__":
    main()
