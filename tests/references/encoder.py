"""Compares Qestrel's ids and last-layer states with those of transformers.

usage: encoder.py MODEL...; the Nth has the files N.json and N.safetensors. Prints a JSON line for each.
"""

import json
import sys
from pathlib import Path

import torch
from safetensors.torch import load_file
from transformers import AutoModel, AutoTokenizer

for number, name in enumerate(sys.argv[1:]):
    ours = json.loads(Path(f"{number}.json").read_text())
    tokeniser = AutoTokenizer.from_pretrained(name)
    ids = tokeniser(ours["texts"], add_special_tokens=False, return_attention_mask=False)["input_ids"]
    differing = [
        text for text, mine, theirs in zip(ours["texts"], ours["ids"], ids, strict=True) if mine != theirs
    ]

    model = AutoModel.from_pretrained(name, dtype=torch.float32).eval()
    states = []
    for first, second in ours["pairs"]:
        with torch.no_grad():
            states.append(
                model(
                    **tokeniser(first, second, return_token_type_ids=True, return_tensors="pt")
                ).last_hidden_state[0]
            )
    expected = torch.cat(states)
    error = (load_file(f"{number}.safetensors")["states"] - expected).abs().max().item()
    print(
        json.dumps(
            {
                "model": name,
                "texts": len(ids),
                "differing": differing,
                "tokens": len(expected),
                "error": error,
            }
        )
    )
