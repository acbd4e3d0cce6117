# shellcheck shell=bash
# Completion for bash. Where qestrel offers nothing, file names are offered.
_qestrel() {
  mapfile -t COMPREPLY < <("$1" --complete "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
}
complete -o default -F _qestrel qestrel
