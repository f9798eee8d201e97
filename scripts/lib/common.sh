# shellcheck shell=bash
# Sourced by every script: strict mode, the checkout's root as the working folder, and root's rights.
# shellcheck disable=SC2034 # The scripts that source this file read its variables.
set -euo pipefail

CHECKOUT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd -P)
cd "$CHECKOUT"

# Debian's own Python, whatever else is first on the path: apt installs pytest and mypy for that one.
PYTHON=/usr/bin/python3
export PATH=$PATH:/usr/sbin:/sbin PYTHONDONTWRITEBYTECODE=1

say() { printf '==> %s\n' "$*" >&2; }

die() {
  printf 'error: %s\n' "$*" >&2
  exit 1
}

# Prints the script's opening comment, which is its manual.
usage() { sed -n '2,/^[^#]/s/^# \{0,1\}//p' "$CHECKOUT/$1"; }

# Sets AS_ROOT to the words that go before a command that needs root. $1 says what for.
need_root() {
  AS_ROOT=()
  ((EUID != 0)) || return 0
  command -v sudo >/dev/null || die "$1 needs root, and sudo is not installed: run this as root"
  sudo -n true 2>/dev/null || say "$1 needs root: asking sudo"
  AS_ROOT=(sudo env "PATH=$PATH" PYTHONDONTWRITEBYTECODE=1 "CI=${CI:-}" "RDMAWATCH_BINARY=${RDMAWATCH_BINARY:-}")
}

# Replaces this script with a module of scripts/rdmalab, run as root unless it only has to print its help.
exec_lab_module() {
  local module=$1
  shift
  AS_ROOT=()
  asks_for_help "$@" || need_root "The lab's network namespace"
  exec "${AS_ROOT[@]}" env "PYTHONPATH=$CHECKOUT/scripts" "$PYTHON" -m "rdmalab.$module" "$@"
}

asks_for_help() { [[ " ${*:1:2} " == *" --help "* || " ${*:1:2} " == *" -h "* ]]; }

configure_preset() { [[ -f build/$1/build.ninja ]] || cmake --preset "$1" --log-level=WARNING >/dev/null; }

# build_preset PRESET [TARGET...]. One job a core: Ninja's default of two more only costs memory.
build_preset() {
  configure_preset "$1"
  ninja -C "build/$1" -j "$(nproc)" "${@:2}"
}

# Runs a function, stopping it at its first error, and sets STATUS. Bash turns `set -e` off inside anything
# that is tested with `if` or `||`, which would let a failed step pass.
run_strictly() {
  set +e
  (
    set -e
    "$@"
  )
  STATUS=$?
  set -e
}
