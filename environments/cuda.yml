# Added to environment.yml on a machine with a GPU.
channels:
  - conda-forge
  - nodefaults
dependencies:
  # The newest GCC that nvcc accepts
  - gxx_linux-64=15
  - libtorch=2.10.0=cuda130*
  - cuda-version=13.0
  - nccl=2
  - cuda-nvcc
  - cuda-cudart-dev
  - cuda-nvrtc-dev
  - cuda-nvtx-dev
  - libcublas-dev
  - libcufft-dev
  - libcurand-dev
  - libcusolver-dev
  - libcusparse-dev
