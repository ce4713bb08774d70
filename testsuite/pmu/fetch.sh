#!/bin/sh
# Unpacks the guest's arm64 packages into FOLDER/root and its kernel into FOLDER/kernel. They come
# from this machine's apt sources, through an apt state of their own: nothing is installed.
# Usage: fetch.sh FOLDER
set -eu

libraries="busybox-static libc6 libgcc-s1 libjansson4 libjansson-dev libpfm4 libpfm4-dev libpapi-dev
  libdw1 libdw-dev libelf1 libelf-dev zlib1g liblzma5 libbz2-1.0 libzstd1 libstdc++6"

fail() {
  printf 'papirts: %s\n' "$@" >&2
  exit 1
}

private() {
  program=$1
  shift
  "$program" -q -o APT::Architecture=arm64 -o APT::Architectures::=arm64 -o Acquire::Languages=none \
    -o Dir::State="$folder/apt" -o Dir::State::status=/dev/null -o Dir::Cache="$folder/apt" \
    -o APT::Sandbox::User="$(id -un)" -c "$folder/apt/no-hooks.conf" "$@"
}

# The package whose name changes with its version, from the one that depends on it.
versioned() {
  private apt-cache depends "$1" | sed -n "s/^ *Depends: \\($2[0-9].*\\)/\\1/p" | head -n 1
}

[ $# -eq 1 ] || fail "usage: $0 FOLDER"
command -v apt-get >/dev/null || fail "the guest is made from Debian's packages; run this on Debian"
mkdir -p "$1"
folder=$(cd "$1" && pwd)
rm -rf "$folder/root" "$folder/packages"
mkdir -p "$folder/apt/lists/partial" "$folder/packages"
# The machine's hooks would clean or update the machine's own caches.
printf '#clear APT::Update::%s;\n' Pre-Invoke Post-Invoke Post-Invoke-Success >"$folder/apt/no-hooks.conf"

echo "papirts: fetching Debian's arm64 kernel and libraries into $1" >&2
private apt-get update || echo "papirts: apt-get update failed; trying the lists that did arrive" >&2
kernel=$(versioned linux-image-cloud-arm64 linux-image-)
[ -n "$kernel" ] || fail "the apt sources offer no linux-image-cloud-arm64; they must be Debian's, with arm64"

cd "$folder/packages"
# shellcheck disable=SC2086 # one word for each package
private apt-get download "$kernel" "$(versioned libpapi-dev libpapi)" $libraries
for package in *.deb; do
  case $package in
  linux-image-*) dpkg-deb --fsys-tarfile "$package" | tar -xO --wildcards './boot/vmlinuz-*' >kernel ;;
  *) dpkg-deb -x "$package" ../root ;;
  esac
done
mv kernel ..
rm -r "$folder/packages"
