#!/usr/bin/env bats
# tests/includes, on small trees of its own.

load ../common

# includes FILE HEADER: makes both, the first including the second.
includes() {
    mkdir -p "$tree/${1%/*}" "$tree/${2%/*}"
    touch "$tree/$2"
    echo "#include \"$2\"" >>"$tree/$1"
}

setup() {
    tree=$BATS_TEST_TMPDIR/tree
    includes cmd/main.c db/store/store.h
    includes scheduler/plan/plan.c scheduler/worker/protocol.h
}

@test "an include that points the wrong way is named with its line" {
    "$SOURCE_ROOT/tests/includes" "$tree"
    includes db/store/store.c cmd/cli.h
    includes db/store/store.c scheduler/worker/protocol.h
    includes scheduler/worker/main.c templates/scoped.h
    includes scheduler/plan/plan.c scheduler/worker/worker.h
    includes kernels/p2p/main.c kernels/io-load/io.h
    run -1 "$SOURCE_ROOT/tests/includes" "$tree"
    same "db/store/store.c:1 db/store/store.c:2 kernels/p2p/main.c:1 scheduler/plan/plan.c:2 scheduler/worker/main.c:1" \
        "$(cut -d : -f 1,2 <<<"$output" | sort | xargs)"
}

@test "headers that include each other are refused" {
    includes db/store/store.h db/store/value.h
    includes db/store/value.h db/store/store.h
    run -1 "$SOURCE_ROOT/tests/includes" "$tree"
    has "$output" db/store/value.h
    has "$output" "include each other"
}

@test "a folder without a place in the order is refused" {
    includes db/cache/cache.c db/cache/cache.h
    run -1 "$SOURCE_ROOT/tests/includes" "$tree"
    has "$output" "db/cache: unknown folder"
}
