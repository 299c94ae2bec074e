#!/bin/bash
# Trivial runs on the local back end, two at a time, from `submit` to stored results, beside xargs.
# The peers are too slow for as many runs. They make a tenth, and the times are for each run.

# shellcheck source=tests/bench/common.bash
source "${0%/*}/common.bash"
# shellcheck source=tests/bench/signac.bash
source "${0%/*}/signac.bash"

runs=$((10000 / ${SCALE:-1}))
peer_runs=$((runs / 10))
mkdir local
cd local

cat >trivial.yaml <<SPEC
grid: {i: {from: 1, to: $runs}}
run: 'echo "result: \$i"'
metrics: {result: 'result: (\d+)'}
SPEC
seq -f 'echo "result: %.0f"' "$runs" >commands
head -n "$peer_runs" commands >peer_commands

ours() {
    rm -rf trivial.campaign
    wall_seconds campaign submit trivial.yaml --scheduler local -j 2 --wait
    expect_lines "$runs" sqlite3 trivial.campaign/results.db \
        'SELECT DISTINCT i FROM results_trivial WHERE result = i'
}

through_xargs() {
    xargs -d '\n' -P2 -n1 bash -c <commands >>xargs.out
}

floor() {
    rm -f xargs.out
    wall_seconds through_xargs
    expect_lines "$runs" grep result xargs.out
}

gnu_parallel() {
    rm -rf parallel.out parallel.log
    HOME=$PWD wall_seconds parallel -j 2 --joblog parallel.log --results 'parallel.out/{#}/' \
        :::: peer_commands
    expect_lines "$peer_runs" find parallel.out -name stdout -size +0
}

through_signac() {
    signac_project "$peer_runs"
    "$python" project.py run --parallel 2
}

# Told of no scheduler, flow would look for one by calling its commands.
signac_flow() {
    rm -rf .signac workspace
    SIGNAC_FLOW_ENVIRONMENT=StandardEnvironment wall_seconds through_signac
    expect_lines "$peer_runs" find workspace -name out -size +0
}

# beside_peer FUNCTION: a line for each round, in milliseconds a run.
beside_peer() {
    local our_seconds their_seconds
    while read -r our_seconds _; do
        their_seconds=$("$1")
        awk "BEGIN { print 1000 * $our_seconds / $runs, 1000 * $their_seconds / $peer_runs }"
    done < <(head -n 3 rounds)
}

in_turns 5 ours floor >rounds

heading campaign xargs
report "$runs trivial runs, 2 at a time (s)" 0 1.3 <rounds
figure "files that they leave" "$(find trivial.campaign ! -type d | wc -l)" 100

if [[ $(parallel --version 2>/dev/null) == "GNU parallel"* ]]; then
    heading campaign parallel
    beside_peer gnu_parallel | report "ms a run; parallel makes $peer_runs" ''
else
    echo "GNU parallel is not installed."
fi

if has_signac; then
    heading campaign signac-flow
    beside_peer signac_flow | report "ms a run; signac-flow makes $peer_runs" ''
fi
