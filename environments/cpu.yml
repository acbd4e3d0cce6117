# Added to environment.yml on a machine without a GPU. PyTorch is the benchmark's peer,
# and transformers the tests' reference for pretrained encoders.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - libtorch=2.10.0=cpu_mkl*
  - pytorch=2.10.0
  - transformers=5.17
