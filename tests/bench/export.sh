#!/bin/bash
# Seconds for `export` of a million rows, against sqlite3 -csv on the same view; and its memory.
# shellcheck source=tests/bench/reading.bash
source "${0%/*}/reading.bash"

exporting=(campaign export exported.yaml)
selecting=(sqlite3 -csv -header exported.campaign/results.db 'SELECT * FROM results_exported')

ours() {
    wall_seconds "${exporting[@]}"
}

theirs() {
    wall_seconds "${selecting[@]}"
}

# fill RUNS ROWS
fill() {
    rm -rf exported.campaign
    fill_store exported "$1" 1 "$2" 10
    expect_lines $(($1 * $2 + 1)) "${exporting[@]}"
    expect_lines $(($1 * $2 + 1)) "${selecting[@]}"
}

# measure RUNS ROWS
measure() {
    fill "$@"
    in_turns 5 ours theirs | report "$1 runs, each $2 rows" 0 1
    figure "  peak MB" "$(peak_mb "${exporting[@]}")"
    figure "  MB in TMPDIR" $(($(stat -c %s exported.campaign/results.db) / 1000000))
}

heading export sqlite3
measure $((1000 / SCALE)) 1000
measure $((1000000 / SCALE)) 1
fill $((100000 / SCALE)) 1
figure "  peak MB at a tenth of that" "$(peak_mb "${exporting[@]}")"
rm -r exported.*
