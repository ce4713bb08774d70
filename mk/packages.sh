#!/bin/sh
# Finds which packages of some groups in packages.txt are missing, then names or installs them.
# Usage: packages.sh check|install GROUP...
set -eu

# CC and PKG_CONFIG are make's, so they may be several words.
has_program() { command -v "${1%% *}"; }
has_module() { eval "${PKG_CONFIG:-pkg-config} --exists $1"; }
has_header() { echo "#include <$1>" | ${CC:-cc} -E -; }

say() { printf 'papirts: %s\n' "$@" >&2; }

fail() {
  say "$@"
  exit 1
}

as_root() {
  if [ "$(id -u)" -eq 0 ]; then "$@"; else sudo "$@"; fi
}

# What apt-get prints is shown only if it fails, or under make V=1.
apt_get() {
  set -- as_root env DEBIAN_FRONTEND=noninteractive apt-get -q -o DPkg::Lock::Timeout=300 "$@"
  if [ "${V:-0}" = 1 ]; then
    "$@"
  elif ! printed=$("$@" </dev/null); then
    printf '%s\n' "$printed" >&2
    return 1
  fi
}

# Prints each missing package after a space.
find_missing() {
  while read -r group package probe; do
    case " $groups " in
    *" $group "*) (eval "$probe") </dev/null >/dev/null 2>&1 || printf ' %s' "$package" ;;
    esac
  done <"$(dirname "$0")/packages.txt"
}

case "${1:-}:$#" in
check:1 | install:1) fail "$0: name at least one group of packages.txt" ;;
check:* | install:*) action=$1 ;;
*) fail "usage: $0 check|install GROUP..." ;;
esac
shift
groups=$*

missing=$(find_missing)
[ -n "$missing" ] || exit 0

case "$missing " in
*" libpapi-dev "*) without_papi=" To do without PAPI, give make GhcRtsWithPapi=NO." ;;
*) without_papi= ;;
esac
otherwise="To go on without this check, give make CheckPackages=NO.$without_papi"

if ! has_program apt-get >/dev/null; then
  fail "install your system's equivalents of these Debian packages:$missing" "$otherwise"
elif [ "$action" = check ]; then
  fail "packages are missing. As root, run: apt-get install$missing" "$otherwise"
elif [ "$(id -u)" -ne 0 ] && ! has_program sudo >/dev/null; then
  fail "packages are missing, and there is no sudo. As root, run: apt-get install$missing" "$otherwise"
fi

say "installing missing packages with apt-get, as root, which may take minutes:$missing"
# One unreachable repository fails the update, yet the others may have all that is needed.
apt_get update || say "apt-get update failed; trying the package lists as they are"
# shellcheck disable=SC2086 # one word for each package
apt_get install -y --no-install-recommends $missing || fail "apt-get could not install:$missing" "$otherwise"

missing=$(find_missing)
[ -z "$missing" ] || fail "installed, but not found through PATH or pkg-config:$missing" "$otherwise"
