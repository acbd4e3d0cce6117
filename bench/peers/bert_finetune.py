"""Fine-tunes an encoder in `transformers`. As in Qestrel, the tables and the lowest layers are frozen."""

from pathlib import Path

from transformers import AutoModel
from transformers.utils import cached_file

from bench.peers.bert import Bert
from bench.peers.cli import parse
from bench.peers.estimator import finetune
from bench.peers.runtime import Runtime

if __name__ == "__main__":
    args = parse(init=str, train=str, dev=str, batch_tokens=int, out=Path)
    runtime = Runtime(args, training=True)
    body = AutoModel.from_pretrained(
        args.init, dtype="float32", add_pooling_layer=False, attention_probs_dropout_prob=0.0
    )
    for frozen in (body.embeddings, body.encoder.layer[: body.config.num_hidden_layers // 3]):
        frozen.requires_grad_(False)
    finetune(Bert(body, str(cached_file(args.init, "tokenizer.json"))), runtime, args)
