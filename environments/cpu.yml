# Added to environment.yml on a machine without a GPU.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - gxx_linux-64=16
  - libtorch=2.14.1=cpu_mkl*
