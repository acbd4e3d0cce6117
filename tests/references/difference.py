"""difference.py A B: the largest difference between the weights of two safetensors files."""

import sys

from safetensors.numpy import load_file

first, second = load_file(sys.argv[1]), load_file(sys.argv[2])
assert first.keys() == second.keys()
print(max(abs(first[name] - second[name]).max() for name in first))
