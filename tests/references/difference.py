"""difference.py A B: the largest difference between a weight of safetensors file A and its namesake in B."""

import sys

from safetensors.numpy import load_file

first, second = load_file(sys.argv[1]), load_file(sys.argv[2])
assert first.keys() <= second.keys()
print(max(abs(first[name] - second[name]).max() for name in first))
