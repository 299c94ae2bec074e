#!/usr/bin/env bats
# The campaign fabric on really throttled links. tests/bench/fabric.sh is the long form.

load setup
load throttle

setup_file() {
    start_cluster
}

# A small message needs the cores only for a moment, and the tolerances are wide, so that a busy
# machine changes no verdict.
scan() {
    ignore_leaks
    campaign init fabric
    campaign submit --wait --profile quick --set size=8K \
        --set bandwidth_tolerance=90% --set latency_tolerance=1000000% "$@" || true
}

@test "a healthy fleet is stressed and cleared, with its last batch filled up" {
    scan --set batch=5 --set minutes=0.005
    same "$(echo n0{1..8},good)" "$(verdicts)"
    run -0 campaign hosts
    lacks "$output" exclude
    same 0 "$(sql 'SELECT sum(corrupt > 0 OR stress_mib_per_s <= 0) FROM results_fabric')"
}

@test "two throttled hosts, the first among them, are named, and a slow link is told from its ends" {
    export BURST=2k
    throttle_host n01 10mbit
    throttle_host n05 10mbit
    throttle_path n06 n03 10mbit
    scan
    same "n01,bad n02,good n03,good n04,good n05,bad n06,good n07,good n08,good" "$(verdicts)"
    same n03,n06,bad "$(verdicts 2-4 --links)"
    run -1 campaign hosts
    has "$output" --exclude=n01,n05
}
