# Added to environment.yml on a machine without a GPU. PyTorch is the benchmark's peer.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - libtorch=2.10.0=cpu_mkl*
  - pytorch=2.10.0
