#!/usr/bin/env bash
# run.sh [SECONDS] [TARGET...]: builds the libFuzzer targets with Clang, and runs each. ./run fuzz calls it.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
# shellcheck source=environments/setup.sh
source "$root/environments/setup.sh"
seconds=${1:-120}
build=$home/fuzz

make_environment "$home/lint" "$root/environments/lint.yml"
flags="--gcc-toolchain=$CONDA_PREFIX --sysroot=$CONDA_PREFIX/x86_64-conda-linux-gnu/sysroot --no-default-config"
flags+=" --target=x86_64-conda-linux-gnu -isystem $CONDA_PREFIX/include -Wno-unused-command-line-argument"
CC="$home/lint/bin/clang" CXX="$home/lint/bin/clang --driver-mode=g++" CFLAGS=$flags CXXFLAGS=$flags \
  cmake -S "$root" -B "$build" -G Ninja -DCMAKE_PREFIX_PATH="$CONDA_PREFIX" -DQESTREL_FUZZ=ON \
  -DCMAKE_BUILD_TYPE=Fuzz --log-level=ERROR
cmake --build "$build" --target qestrel_fuzz --parallel "$(nproc)"

samples=$(mktemp -d --tmpdir="${TMPDIR:-/dev/shm}")
trap 'rm -rf "$samples"' EXIT
mkdir "$samples/all"
(cd "$samples/all" && "$root/tests/fuzz/samples.sh")

targets=("${@:2}")
# The libraries are not instrumented, and LibTorch keeps some memory until the end.
export ASAN_OPTIONS=detect_leaks=0:detect_container_overflow=0
export ASAN_SYMBOLIZER_PATH=$home/lint/bin/llvm-symbolizer
((${#targets[@]} > 0)) || mapfile -t targets < <("$build/bin/qestrel_fuzz")
for target in "${targets[@]}"; do
  cp -r "$samples/all" "$samples/$target"
  cd "$samples/$target"
  if ! QESTREL_FUZZ=$target "$build/bin/qestrel_fuzz" -max_total_time="$seconds" -timeout=20 -rss_limit_mb=2000 \
    -max_len=65536 -len_control=10 -artifact_prefix="$build/$target-" inputs 2>"$build/$target.log"; then
    tail -n 60 "$build/$target.log"
    exit 1
  fi
  echo "$target: $(tail -n 1 "$build/$target.log")"
done
