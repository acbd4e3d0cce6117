# What building Qestrel and its tests needs. ./run adds one file of environments/ to it,
# which chooses the compiler and the CPU or the CUDA build of LibTorch.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - cmake=4.4
  - ninja=1.13
  - ccache=4.14
  - pkg-config=0.29
  - openmpi=5.0
  - hdf5=2.2.0=nompi*
  - highfive=3.3.0
  - libboost-devel=1.91.0
  - libsentencepiece=0.2.1
  - onednn=3.13.4=omp*
  - libarchive=3.8.9
  - icu=78.3
  - expat=2.8.5
  - nlohmann_json=3.12.0
  # The one that LibTorch was built with
  - fmt=12.1.0
  - xxhash=0.8.3
  - zlib-ng=2.3.3
  - libcurl=8.23
  # The tests. RapidCheck was built with this GoogleTest
  - gtest=1.17.0
  - rapidcheck=2023.4.13
  # The demo's text is the German message catalogues of these
  - git=2.56.0
  - gettext=0.25.1
  - glib=2.90.0
  - coreutils=9.11
