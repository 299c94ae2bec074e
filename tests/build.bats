#!/usr/bin/env bats
# What the Makefile promises.

load common

make_in_scratch() {
    env -u MAKEFLAGS -u ASAN_OPTIONS make -C "$SOURCE_ROOT" -j "$(nproc)" BUILD="$BATS_FILE_TMPDIR/build" \
        CFLAGS=-O0 "$@"
}

@test "without MPI, make builds campaign and says that it left the kernels out" {
    run -0 make_in_scratch MPICC=no-such-mpicc
    has "$output" "kernels were left out"
    same campaign-worker "$(ls "$BATS_FILE_TMPDIR/build/libexec/campaign")"
    has "$("$BATS_FILE_TMPDIR/build/bin/campaign" --version)" "campaign "
}

@test "the worker needs no library but libc" {
    make_in_scratch MPICC=no-such-mpicc
    same libc.so.6 "$(readelf -d "$BATS_FILE_TMPDIR/build/libexec/campaign/campaign-worker" |
        sed -n 's/.*NEEDED.*\[\(.*\)\]/\1/p')"
}

@test "a missing library is named, with its package" {
    local module
    for module in sqlite3 glib-2.0 yaml-0.1 libpcre2-8; do
        cp "$(pkg-config --variable pcfiledir "$module")/$module.pc" "$BATS_TEST_TMPDIR"
    done
    PKG_CONFIG_LIBDIR=$BATS_TEST_TMPDIR run -2 make_in_scratch
    has "$output" "jansson, 2.9 or later, is missing (Debian: libjansson-dev"
    lacks "$output" libyaml-dev
}

@test "the demo runs an MPI campaign through to CSV" {
    make_in_scratch
    run -0 "$SOURCE_ROOT/tests/demo" "$BATS_FILE_TMPDIR/build"
    has "$output" "180 rows are in"
}

@test "includes point one way: cmd, scheduler, db, templates" {
    cd "$SOURCE_ROOT"
    run -1 grep -rE '#include "cmd/' scheduler db templates kernels
    run -1 grep -rE '#include "scheduler/' db templates kernels
    run -1 grep -rE '#include "db/' templates kernels scheduler/worker
}
