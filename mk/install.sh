#!/bin/sh
# Copies those of the named files and folders that exist from one tree to another. Links stay links,
# and all is readable by everyone whatever the umask was.
# Usage: install.sh FROM TO PATH...
set -eu
umask 022
from=$1
to=$2
shift 2

for path; do
  [ -e "$from/$path" ] || continue
  (cd "$from" && find "$path" ! -type d) | while IFS= read -r file; do
    mkdir -p "$(dirname "$to/$file")"
    if [ -L "$from/$file" ]; then
      ln -sfn "$(readlink "$from/$file")" "$to/$file"
    elif [ -x "$from/$file" ]; then
      install -m 755 "$from/$file" "$to/$file"
    else
      install -m 644 "$from/$file" "$to/$file"
    fi
  done
done
