# Added to bench.yml on a machine without a GPU.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - pytorch=2.13.0=cpu_mkl*
