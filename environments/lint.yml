# The checkers that .ci/run uses, and the compiler of ./run fuzz.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - clang-tools=22.1
  - clang=22.1
  - shellcheck=0.11
  - ruff=0.16
  - mypy=2.3
