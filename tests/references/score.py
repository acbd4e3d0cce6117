"""score.py MODEL SOURCES TRANSLATIONS: the bi-directional model in NumPy, one tokenised pair at a time."""

import json
import sys
from pathlib import Path

import numpy as np
import sentencepiece
from safetensors.numpy import load_file
from scipy.special import expit, softmax

model = Path(sys.argv[1])
config = json.loads((model / "config.json").read_text())
weights = {name: value.astype(np.float64) for name, value in load_file(model / "model.safetensors").items()}
vocabulary = sentencepiece.SentencePieceProcessor(str(model / "vocab.model"))
dim, heads, layers = (config["sizes"][name] for name in ("dim", "heads", "layers"))


def linear(name, x):
    return x @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]


def norm(name, x):
    standard = (x - x.mean(1, keepdims=True)) / np.sqrt(x.var(1, keepdims=True) + 1e-5)
    return standard * weights[f"{name}.gain"] + weights[f"{name}.bias"]


def attend(q, k, v, visible):
    by_head = zip(*(np.split(x, heads, 1) for x in (q, k, v)), strict=True)
    scale = (dim / heads) ** -0.5
    return np.hstack([softmax(np.where(visible, q @ k.T * scale, -np.inf), 1) @ v for q, k, v in by_head])


def stack(predictor, part, pieces, visible, memory=None):
    angles = np.arange(len(pieces))[:, None] * 10000 ** (-np.arange(0, dim, 2) / dim)
    x = weights[f"{predictor}.embedding"][pieces] * dim**0.5 + np.hstack([np.sin(angles), np.cos(angles)])
    normed = norm(f"{predictor}.{part}.norm", x)
    for number in range(layers):
        layer = f"{predictor}.{part}.{number}"
        qkv = np.split(linear(f"{layer}.self.qkv", normed), 3, 1)
        x = x + linear(f"{layer}.self.output", attend(*qkv, visible))
        normed = norm(f"{layer}.self.norm", x)
        if memory is not None:
            keys, values = np.split(linear(f"{layer}.cross.keys_values", memory), 2, 1)
            queries = linear(f"{layer}.cross.queries", normed)
            x = x + linear(f"{layer}.cross.output", attend(queries, keys, values, True))
            normed = norm(f"{layer}.cross.norm", x)
        x = x + linear(f"{layer}.feed.down", linear(f"{layer}.feed.up", normed).clip(0))
        normed = norm(f"{layer}.feed.norm", x)
    return normed


def quality_vectors(predictor, given, predicted):
    memory = stack(predictor, "encoder", given, True)
    boundary = [len(vocabulary)]
    earlier = np.tri(len(predicted), dtype=bool)
    left = stack(predictor, "forward_decoder", boundary + predicted[:-1], earlier, memory)
    right = stack(predictor, "backward_decoder", predicted[1:] + boundary, earlier.T, memory)
    return weights[f"{predictor}.output"][predicted] * np.hstack([left, right])


def mean_lstm_state(name, vectors):
    hidden, cell, states = np.zeros(dim), np.zeros(dim), []
    for x in linear(f"{name}.input", vectors):
        enter, forget, candidate, output = np.split(x + weights[f"{name}.recurrent"] @ hidden, 4)
        cell = expit(forget) * cell + expit(enter) * np.tanh(candidate)
        hidden = expit(output) * np.tanh(cell)
        states.append(hidden)
    return np.mean(states, 0)


def summary(side, given, predicted):
    vectors = quality_vectors(f"predictor.{side}", given, predicted)
    forward = mean_lstm_state(f"estimator.{side}.forward", vectors)
    return np.hstack([forward, mean_lstm_state(f"estimator.{side}.backward", vectors[::-1])])


sides = (vocabulary.encode(Path(path).read_text(encoding="utf-8").splitlines()) for path in sys.argv[2:])
for source, translation in zip(*sides, strict=True):
    both = np.hstack([summary("source", translation, source), summary("target", source, translation)])
    print(expit(linear("estimator.score", both)).item())
