#!/bin/bash
# Seconds for `summary` of a million rows, against a plain GROUP BY with avg in sqlite3.
# shellcheck source=tests/bench/reading.bash
source "${0%/*}/reading.bash"

summarising=(campaign summary summed.yaml)
grouping=(sqlite3 -csv summed.campaign/results.db
    'SELECT i, size, avg(latency), avg(rate) FROM results_summed GROUP BY i, size')

ours() {
    wall_seconds "${summarising[@]}"
}

theirs() {
    wall_seconds "${grouping[@]}"
}

# measure POINTS REPEATS KEYS: a run has a row for each key, and a group one for each repeat.
measure() {
    fill_store summed "$@" 10
    expect_lines $((2 * $1 * $3 + 1)) "${summarising[@]}"
    expect_lines $(($1 * $3)) "${grouping[@]}"
    in_turns 5 ours theirs | report "$1 points, $2 repeats, $3 keys" 0 2
    rm -r summed.*
}

heading summary sqlite3
measure 1 $((1000 / SCALE)) 1000
measure $((1000 / SCALE)) 1 1000
measure 100 $((10000 / SCALE)) 1
measure $((1000000 / SCALE)) 1 1
