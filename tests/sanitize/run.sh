#!/usr/bin/env bash
# run.sh address|thread [CTEST OPTIONS]: builds with that sanitizer, and runs the tests. ./run sanitize calls it.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
# shellcheck source=environments/setup.sh
source "$root/environments/setup.sh"
kind=$1
shift
build=$home/sanitize-$kind
findings=$build/findings
cores=$(nproc)
# A sanitizer makes the call to dlopen itself, and so without the program's own search path.
export LD_LIBRARY_PATH=$build/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
# Open MPI rewrites the code of mmap and its kin, which a sanitizer has taken over.
export OMPI_MCA_memory=^patcher

if [[ $kind == address ]]; then
  checks=address,undefined target=all tests=$build
  # The libraries are not instrumented, and LibTorch keeps some memory until the end.
  export ASAN_OPTIONS=detect_leaks=0:detect_container_overflow=0:log_path=$findings/address
  export UBSAN_OPTIONS=print_stacktrace=1:log_path=$findings/undefined
  # These cap or measure memory, of which ASan takes far more, or need that search path.
  chosen=(--exclude-regex 'UnderAMemoryCap|InBoundedMemory|Score.BadInput|Installed.AMovedCopy')
else
  checks=thread target=qestrel tests=$home/cpu/build
  # It cannot see OpenMP's barriers or the libraries' own locks. That leaves our threads: those of reading,
  # sharding, hter, the bootstrap, checkpoints, the watchdog and the sums between ranks.
  export QESTREL_TEST_BIN=$build/bin OMP_NUM_THREADS=1
  export PMIX_MCA_gds=hash # Its shared memory wants an address that TSan keeps for itself
  export TSAN_OPTIONS=ignore_noninstrumented_modules=1:log_path=$findings/thread
  chosen=(--tests-regex '^(Archives|Shard|Hter|Comparing.Intervals|Checkpoint|Resume|Ranks|Faults)'
    --exclude-regex InBoundedMemory)
fi

cmake -S "$root" -B "$build" -G Ninja -DCMAKE_PREFIX_PATH="$CONDA_PREFIX" -DCMAKE_CXX_COMPILER_LAUNCHER=ccache \
  -DCMAKE_BUILD_TYPE=Sanitize -DQESTREL_SANITIZE=$checks --log-level=ERROR
cmake --build "$build" --target $target --parallel "$cores" | sed '/^\[/d'

# A finding in a command that a test expects to fail would go unnoticed, so each leaves a file.
rm -rf "$findings"
mkdir "$findings"
status=0
ctest --test-dir "$tests" --output-on-failure --no-tests=error "${chosen[@]}" "$@" || status=$?
if compgen -G "$findings/*" >/dev/null; then
  head -n 40 "$findings"/*
  exit 1
fi
exit "$status"
