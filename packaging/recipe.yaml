# The conda packages, for rattler-build. ./run package builds one, with the versions of environment.yml.
context:
  version: 0.1.0
  cuda: ${{ backend == "cuda" }}
  number: ${{ env.get("QESTREL_BUILD_NUMBER", default="0") }}

package:
  name: qestrel
  version: ${{ version }}

source:
  path: ..

build:
  number: ${{ number }}
  string: ${{ backend }}_h${{ hash }}_${{ number }}
  variant:
    use_keys: [backend]
  script:
    env:
      CCACHE_DIR: ${{ env.get("CCACHE_DIR", default=".ccache") }}
    content:
      - cmake -S . -B build -G Ninja $CMAKE_ARGS -DCMAKE_PREFIX_PATH="$PREFIX" -DCMAKE_INSTALL_PREFIX="$PREFIX"
        -DCMAKE_CXX_COMPILER_LAUNCHER=ccache -DQESTREL_TESTS=OFF
      - cmake --build build --parallel $((CPU_COUNT<12?CPU_COUNT:12))
      - cmake --install build --strip
      # conda-forge's PMIx has no munge, and under srun every rank would warn of it before going on without.
      - mkdir -p "$PREFIX/etc/conda/env_vars.d"
      - |
        echo '{"PMIX_MCA_psec": "^munge"}' >"$PREFIX/etc/conda/env_vars.d/qestrel.json"

requirements:
  build:
    - gxx_linux-64
    - sysroot_linux-64 2.28.*
    - cmake
    - ninja
    - ccache
    - pkg-config
    - if: cuda
      then: [cuda-nvcc, cuda-version]
  host:
    - libtorch
    - openmpi
    - hdf5
    - highfive
    - libboost-devel
    - libsentencepiece
    - onednn
    - libarchive
    - icu
    - expat
    - nlohmann_json
    - fmt
    - xxhash
    - zlib-ng
    - libcurl
    - if: cuda
      then:
        - cuda-version
        - nccl
        - cuda-cudart-dev
        - cuda-nvrtc-dev
        - cuda-nvtx-dev
        - libcublas-dev
        - libcufft-dev
        - libcurand-dev
        - libcusolver-dev
        - libcusparse-dev
  run:
    # The kernels share OpenMP's threads with these builds, and no others.
    - libtorch ${{ libtorch }}
    - onednn ${{ onednn }}
    - ${{ pin_compatible("libsentencepiece", upper_bound="x.x.x") }}
  ignore_run_exports:
    from_package: [cuda-nvrtc-dev, cuda-nvtx-dev, libcufft-dev, libcurand-dev, libcusolver-dev, libcusparse-dev]

tests:
  - script:
      - qestrel --version | grep -x "qestrel ${{ version }}"
      - qestrel doctor --device cpu

about:
  summary: Trains and runs machine-translation quality estimators
  license: Apache-2.0
  license_file: LICENSE
