# shellcheck shell=bash
# Makes and activates conda environments. Sourced by ./run and .ci/run, which set $root.

home=$(realpath -m "${QESTREL_HOME:-${root:?}/.build}")
micromamba_release=https://github.com/mamba-org/micromamba-releases/releases/download/2.3.3-0

# Prints the path of micromamba, mamba or conda, and fetches micromamba if there is none.
package_manager() {
  type -P micromamba || type -P mamba || type -P conda || {
    local program=$home/micromamba
    if [[ ! -x $program ]]; then
      echo "Fetching micromamba from $micromamba_release" >&2
      curl -fsSL -o "$program.partial" "$micromamba_release/micromamba-linux-64" || return
      chmod +x "$program.partial" && mv "$program.partial" "$program"
    fi
    echo "$program"
  }
}

packages_of() {
  awk '/^[a-z]/ { key = $1 } key == "dependencies:" && $1 == "-" { print $2 }' "$@"
}

# create_environment PREFIX [OPTION...] PACKAGE...
create_environment() {
  local manager said
  manager=$(package_manager)
  echo "Installing packages into $1"
  # The override lets a login node without a driver install the CUDA packages for its compute nodes.
  said=$(CONDA_OVERRIDE_CUDA=13.0 "$manager" create --yes --prefix "$@" --override-channels --channel conda-forge 2>&1) || {
    tail -n 30 <<<"$said" >&2 # With --quiet, micromamba would not say why
    return 1
  }
}

# make_environment PREFIX FILE...: installs the files' packages, unless PREFIX was made from the same list.
make_environment() {
  local prefix=$1 packages
  mapfile -t packages < <(packages_of "${@:2}")
  [[ -f $prefix/.made-from && $(<"$prefix/.made-from") == "${packages[*]}" ]] && return
  rm -rf "$prefix"
  create_environment "$prefix" "${packages[@]}"
  echo "${packages[*]}" >"$prefix/.made-from"
}

# activate PREFIX: what `conda activate` does, the same for all three managers.
activate() {
  export CONDA_PREFIX=$1 PATH=$1/bin:$PATH
  local script
  set +eu
  for script in "$1"/etc/conda/activate.d/*.sh; do
    # shellcheck source=/dev/null
    source "$script" >/dev/null
  done
  set -eu
}
