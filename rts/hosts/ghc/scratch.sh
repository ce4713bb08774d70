#!/usr/bin/env bash
# Sourced: makes the folder $scratch, which goes however the script ends.
scratch=$(mktemp -d)
scratch=$(readlink -f "$scratch")
trap 'rm -rf "$scratch"' EXIT

# SIGKILL runs no trap. This process is outside our group, and its input ends when we do.
# shellcheck disable=SC2016 # the inner shell expands it
exec 9> >(exec setsid sh -c 'read -r _; rm -rf "$0"' "$scratch" >/dev/null 2>&1)
