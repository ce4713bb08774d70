# Build settings. Edit them here, or give them to make: make GhcRtsWithPapi=NO

# YES: count through libpapi where it knows the CPU. NO: the other sources only.
GhcRtsWithPapi = YES

PREFIX = /usr/local
BUILD = build

CFLAGS ?= -O2 -g
PKG_CONFIG ?= pkg-config 2>/dev/null
OBJCOPY ?= objcopy

# YES: compiler warnings are errors, as in CI.
Werror = NO

# 1: print each command in full, instead of a short line for each step.
V = 0
