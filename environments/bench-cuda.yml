# Added to bench.yml on a machine with a GPU.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - pytorch=2.10.0=cuda130*
  - cuda-version=13.0
