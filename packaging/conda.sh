# shellcheck shell=bash
# Builds and installs the conda package. Sourced by ./run, after environments/setup.sh.

channel=${home:?}/channel
# Package managers take a package of a name that they know from their caches, so each build has its own.
build_number=$(date +%s)

# make_package BACKEND: builds the checkout into $channel, against the versions that the tests run with.
make_package() {
  local tools=$home/package
  make_environment "$tools/env" "${root:?}/environments/package.yml"
  packages_of "$root/environment.yml" "$root/environments/$1.yml" |
    awk -F= -v backend="$1" 'NF > 1 { pin[$1] = $2 ".*" (NF > 2 ? " " $3 : "") }
      END { print "backend: [" backend "]"; for (name in pin) print name ": [\"" pin[name] "\"]" }' >"$tools/$1.yaml"
  echo "Building the $1 package. The first build takes a few minutes."
  QESTREL_BUILD_NUMBER=$build_number CONDA_OVERRIDE_CUDA=13.0 CCACHE_DIR=$tools/ccache \
    "$tools/env/bin/rattler-build" build --no-build-id \
    --recipe "$root/packaging/recipe.yaml" --variant-config "$tools/$1.yaml" --channel conda-forge \
    --output-dir "$channel" --log-style plain >"$tools/$1.log" 2>&1 || {
    tail -n 40 "$tools/$1.log"
    echo "The whole log is $tools/$1.log."
    return 1
  }
  chmod +r "$channel"/linux-64/*.conda
  echo "The package is in the channel $channel."
}

# install_package BACKEND PREFIX: makes a new environment of it, which needs nothing of the checkout.
install_package() {
  local prefix
  prefix=$(realpath -m "$2")
  if [[ -e $prefix ]]; then
    echo "$prefix exists already; name a new folder, or remove that one."
    return 2
  fi
  make_package "$1"
  create_environment "$prefix" "qestrel=*=$1_*_$build_number" --channel "file://$channel"
  printf 'Installed. To use it:\n\n  export PATH=%q:%s\n' "$prefix/bin" "\$PATH"
}
