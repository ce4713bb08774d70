#!/bin/sh
# Tries papirts as a stranger on a new Debian 13 would. In one bare system an ordinary user unpacks the
# tarball and runs make demo, make test and make deb; in a second, installs that package and uses it.
# The systems are folders, deleted if all went well. Run it as root.
# Usage: debian13.sh test FOLDER TARBALL [MIRROR]
#        debian13.sh enter FOLDER/source|FOLDER/package [COMMAND]
set -eu
umask 022
PATH=$PATH:/usr/sbin:/sbin
suite=trixie

say() { printf 'papirts: %s\n' "$@" >&2; }

fail() {
  say "$@"
  exit 1
}

# Whatever is mounted or started under this ends with it, even if it is killed.
isolated() {
  unshare --mount --propagation private --pid --ipc --uts --fork --kill-child --mount-proc "$@"
}

# Runs a shell command in a system, as its user. /sys and /proc/sys are the machine's, so they are
# read-only to the packages' scripts. Under chroot, rather than pivot_root, the tests could make no
# user namespace.
enter() {
  # shellcheck disable=SC2016 # for the inner shell
  isolated env -i PATH=/usr/bin:/usr/sbin TERM="${TERM:-dumb}" sh -euc '
    mount --bind "$1" "$1"
    cd "$1"
    mount -t proc proc proc
    mount --bind -o ro proc/sys proc/sys
    mount -t sysfs -o ro sysfs sys
    mount -t devpts -o newinstance,ptmxmode=666 devpts dev/pts
    mount -t tmpfs tmpfs dev/shm
    pivot_root . mnt
    cd /
    umount --lazy /mnt
    runuser --login user --command "$2"' - "$1" "$2"
}

debian_mirror() {
  # shellcheck disable=SC2016 # apt's own variable
  apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Label: Debian' | head -n 1
}

# The least of Debian, a user who may sudo, and this machine's way to the mirror.
bootstrap() {
  proxy=
  eval "$(apt-config shell proxy Acquire::http::Proxy)"
  proxy=${proxy:-${http_proxy-}}
  isolated env http_proxy="$proxy" debootstrap --variant=minbase --include=sudo "$suite" "$1" "$2"
  [ -z "$proxy" ] || echo "Acquire::http::Proxy \"$proxy\";" >"$1/etc/apt/apt.conf.d/proxy"
  cp /etc/hosts "$1/etc/hosts"
  printf '#!/bin/sh\nexit 101\n' >"$1/usr/sbin/policy-rc.d" # start no service
  chmod 755 "$1/usr/sbin/policy-rc.d"
  echo force-unsafe-io >"$1/etc/dpkg/dpkg.cfg.d/throwaway"
  chroot "$1" useradd --create-home --shell /bin/bash user
  echo 'user ALL=(ALL) NOPASSWD: ALL' >"$1/etc/sudoers.d/user"
}

# A failure does not stop the later steps, since one run takes long.
step() {
  say "on Debian 13: $2"
  enter "$folder/$1" "$2" </dev/null || failures="$failures
  $2"
}

try_all() {
  [ -f "$2" ] || fail "$2: no such tarball; run make dist"
  mirror=${3:-$(debian_mirror)}
  [ -n "$mirror" ] || fail "apt knows no Debian mirror. Run apt-get update, or give make MIRROR=URL"
  mkdir -p "$1"
  folder=$(cd "$1" && pwd)
  chmod 700 "$folder" # the systems hold setuid programs
  rm -rf --one-file-system "$folder/source" "$folder/package"
  bootstrap "$folder/source" "$mirror"
  cp -a "$folder/source" "$folder/package"

  failures=
  install='sudo apt-get -q update && sudo DEBIAN_FRONTEND=noninteractive apt-get -q -y --no-install-recommends install'
  tree=$(basename "$2" .tar.gz)
  install -m 644 "$2" "$folder/source/tmp"
  step source "tar -xf /tmp/$tree.tar.gz && $install make"
  for goal in demo test deb; do step source "cd $tree && make $goal"; done

  find "$folder/source/home/user/$tree/build" -maxdepth 1 -name '*.deb' -exec cp {} "$folder/package/tmp" \; || :
  step package "$install /tmp/papirts_*.deb ghc"
  step package "cp /usr/share/doc/papirts/examples/haskell/Main.hs . && papirts-ghc -O2 -rtsopts Main.hs -o program"
  step package "./program +RTS -a1 --papi-source=sim --papi-json=report.json && papirts report report.json | grep l1d-misses"
  step package "papirts doctor && sudo dpkg --purge papirts && ! find /usr -name '*papirts*' | grep ."

  [ -z "$failures" ] || fail "on Debian 13 these failed:$failures" \
    "to look inside, run as root: sh $0 enter $1/source (or $1/package)"
  rm -rf --one-file-system "$folder/source" "$folder/package"
  rmdir "$folder"
  say "all went well on Debian 13"
}

[ "$(id -u)" -eq 0 ] || fail "$0 makes a Debian system, and so must run as root"
case "${1-}:$#" in
test:3 | test:4) shift && try_all "$@" ;;
enter:2 | enter:3) enter "$(realpath -e "$2")" "${3:-bash}" ;;
*) fail "usage: $0 test FOLDER TARBALL [MIRROR], or $0 enter SYSTEM [COMMAND]" ;;
esac
