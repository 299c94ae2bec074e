#!/bin/bash
# Reading finished runs into the store, beside `sqlite3 .import` of the same rows from one CSV file.

# shellcheck source=tests/bench/common.bash
source "${0%/*}/common.bash"

readonly SCALE=${SCALE:-1}

# prepare RUNS ROWS: a state folder whose runs have all ended, and none of which has been read.
prepare() {
    rm -rf ingest.campaign unread
    awk -v rows="$2" 'BEGIN {
        print "size,op,latency,bandwidth"
        for (i = 1; i <= rows; i++)
            printf "%d,%s,%.3f,%.1f\n", 8 * i, i % 2 ? "read" : "write", 10 * rand(), 9000 * rand()
    }' >printed.csv
    cat >ingest.yaml <<SPEC
experiments:
  sweep:
    grid: {point: {from: 1, to: $1}}
    run: cat printed.csv
    parse: table
SPEC
    campaign submit ingest.yaml --scheduler local -j 2 --once >/dev/null 2>&1
    until workers_have_left ingest.campaign 2; do sleep 0.2; done
    cp -a ingest.campaign unread
}

ours() {
    rm -rf ingest.campaign && cp -a unread ingest.campaign && sync
    wall_seconds campaign resume ingest.yaml --wait
}

theirs() {
    rm -f imported.db && sync
    wall_seconds sqlite3 imported.db \
        'CREATE TABLE t (point INTEGER, size INTEGER, op TEXT, latency REAL, bandwidth REAL)' \
        '.import --csv rows.csv t'
}

# compare RUNS ROWS
compare() {
    prepare "$1" "$2"
    ours >/dev/null
    sqlite3 -csv ingest.campaign/results.db \
        'SELECT point, size, op, latency, bandwidth FROM results_sweep' >rows.csv
    expect_lines $(($1 * $2)) cat rows.csv
    in_turns 5 ours theirs | report "$1 runs of $2 row$( (($2 == 1)) || echo s)" 0 2
}

echo "seconds"
heading ingest .import
compare $((1000 / SCALE)) 1000
compare $((20000 / SCALE)) 50
compare $((20000 / SCALE)) 1
