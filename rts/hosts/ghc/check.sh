#!/usr/bin/env bash
# For papirts doctor: links a small program with papirts-ghc, and checks that papirts counts the
# collections that GHC does. It prints one finding, and fails if the finding is bad.
set -euo pipefail
unset PAPIRTS GHCRTS

here=$(dirname "$(readlink -f "$0")")
compiler=$here/../../../bin/papirts-ghc
version=$("$compiler" --numeric-version)

# shellcheck source=rts/hosts/ghc/scratch.sh
. "$here/scratch.sh"
printf 'import System.Mem\nmain :: IO ()\nmain = performMinorGC >> performGC\n' >"$scratch/Main.hs"
"$compiler" -v0 -package-env - -threaded "$scratch/Main.hs" -o "$scratch/program"
if [[ ! -x $scratch/program ]]; then
  echo "GHC $version links, but programs cannot be executed in ${TMPDIR:-/tmp}; set TMPDIR to a folder without noexec"
  exit 1
fi
if ! "$scratch/program" +RTS -s -ao 2>"$scratch/summary"; then
  echo "GHC $version links with papirts-ghc, but the program fails: $(tail -n 3 "$scratch/summary")"
  exit 1
fi

theirs=$(awk '$1 == "Gen" && $4 == "colls," { sum += $3 } END { print sum }' "$scratch/summary")
ours=$(awk '$1 == "collections" { print $2; exit }' "$scratch/summary")
if [[ -z $ours || $ours != "$theirs" ]]; then
  echo "GHC $version made $theirs collections, and papirts saw ${ours:-none}; set PAPIRTS_GHC to another GHC"
  exit 1
fi
echo "GHC $version links with papirts-ghc, and papirts sees its collections"
