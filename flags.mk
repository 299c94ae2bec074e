# How all C is compiled, whether by CC or by MPICC.

CFLAGS ?= -O2 -g
PKG_CONFIG ?= pkg-config
# Before version 4.4, make hides the variables of its command line from $(shell).
# conda's pkg-config would look for the libraries in PREFIX.
pkg_config = PREFIX= PKG_CONFIG_PATH='$(PKG_CONFIG_PATH)' $(PKG_CONFIG)

WARNINGS := -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wstrict-prototypes \
            -Wmissing-prototypes -Wformat=2 -Wwrite-strings -Wno-overlength-strings $(WERROR)
BASE_FLAGS := -std=c11 -D_GNU_SOURCE -I. $(WARNINGS)

.DELETE_ON_ERROR:
