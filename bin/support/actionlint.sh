# Finds or installs the linter of the workflows. Meant to be sourced.

source "$(dirname "${BASH_SOURCE[0]}")/rubies.sh"

ensure_actionlint() {
  local prefix=$GIRB_DEV_CACHE/actionlint
  PATH=$PATH:$prefix/bin
  command -v actionlint >/dev/null && return
  if ! command -v micromamba >/dev/null; then
    echo "actionlint is not on PATH, and neither is micromamba, which installs it." >&2
    return 1
  fi
  echo "Installing actionlint into $prefix" >&2
  micromamba create --quiet --yes --prefix "$prefix" --channel conda-forge actionlint >&2
}
