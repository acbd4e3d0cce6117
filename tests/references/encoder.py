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
    pairs = [tokeniser(*pair, return_token_type_ids=True, return_tensors="pt") for pair in ours["pairs"]]
    with torch.no_grad():
        expected = torch.cat([model(**pair).last_hidden_state[0] for pair in pairs])
        exact = torch.cat([model.double()(**pair).last_hidden_state[0] for pair in pairs])
    states = load_file(f"{number}.safetensors")["states"]
    result = {"model": name, "texts": len(ids), "differing": differing, "tokens": len(expected)}
    # On a rare pair, transformers' own fp32 is further from its fp64 than ours is.
    result["error"] = (states - exact).abs().max().item()
    result["error_from_fp32"] = (states - expected).abs().max().item()
    result["their_error"] = (expected - exact).abs().max().item()
    print(json.dumps(result))
