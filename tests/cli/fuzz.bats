#!/usr/bin/env bats
# Keeps the fuzz targets working between runs of `make fuzz`, and what they found mended.

load setup

@test "each fuzz target's properties hold for its seeds" {
    local seeds
    # The Makefile knows a target by its seeds.
    same "$(basename -s .c "$SOURCE_ROOT"/tests/fuzz/targets/*.c)" "$(ls "$SOURCE_ROOT/tests/fuzz/seeds")"
    for seeds in "$SOURCE_ROOT"/tests/fuzz/seeds/*; do
        "$CAMPAIGN_BUILD/fuzzers/${seeds##*/}" "$seeds"/*
    done
}

@test "a journal's line that is damaged but still JSON is never believed" {
    cat >s.yaml <<'END'
grid: {n: [1, 2, 3]}
attempts: 1
run: echo v=$n; ((n > 1))
metrics: {v: 'v=(\d)'}
END
    campaign submit --once
    eventually workers_have_left 1
    sed -i -e 's/"code":1,/"code":-1,/' -e '/"start"/s/"stdout":4,/"stdout":9223372036854775807,/' \
        s.campaign/jobs/1/0.1.journal
    run -1 campaign resume --wait
    same '2,2 3,3' "$(exported n,v)"
    same 'failed done done' "$(sql 'SELECT state FROM runs ORDER BY parameters')"
}
