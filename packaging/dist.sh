#!/bin/sh
# Packs the files that git tracks, as they are now. The same files and SOURCE_DATE_EPOCH give the same
# bytes, whoever packs them.
# Usage: dist.sh NAME.tar.gz
set -eu
tarball=$1
archive=${tarball%.gz}

if [ ! -e .git ]; then
  echo "papirts: make dist asks git which files are the source; run it in a clone" >&2
  exit 1
fi

trap 'rm -f "$archive" "$archive.list"' EXIT
git ls-files -z >"$archive.list"
tar --create --file "$archive" --format=gnu --owner=0 --group=0 --numeric-owner --mode=u=rwX,go=rX \
  --mtime="@$SOURCE_DATE_EPOCH" --transform="s|^|$(basename "$archive" .tar)/|S" \
  --no-recursion --null --files-from "$archive.list"
gzip -9 --no-name --force "$archive"
echo "papirts: wrote $tarball"
