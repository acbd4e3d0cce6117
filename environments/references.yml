# The tests' independent references. They stand apart, so that their versions do not hold back the product's.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - h5py=3.16
  - scipy=1.18
  - safetensors=0.8
  - tensorboard=2.20
  - sentencepiece=0.2.1
  - sacrebleu=2.6
  - pytorch=2.10.0=cpu_mkl*
  - transformers=5.17
