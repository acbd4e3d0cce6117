# The peers of ./run bench, which adds bench-cpu.yml or bench-cuda.yml to choose PyTorch's build.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - pip=26
  - transformers=5.17
  - sentencepiece=0.2.1
  - safetensors=0.8
  - h5py=3.16
  - regex=2026
# Their makers' own builds, from PyPI. One that does not install is reported as missing in the table.
wheels:
  - onnx==1.24.0
  - onnxruntime==1.32.0
  - ctranslate2==4.9.5
  - pymarian==1.12.42
