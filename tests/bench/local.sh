#!/bin/bash
# Trivial runs on the local back end, two at a time, from `submit` to stored results, beside xargs.
# The peers are too slow for as many runs. They make a tenth, and the times are for each run.

# shellcheck source=tests/bench/common.bash
source "${0%/*}/common.bash"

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

cat >project.py <<'PYTHON'
import flow


class Project(flow.FlowProject):
    pass


@Project.post.isfile("out")
@Project.operation(cmd=True, with_job=True)
def echo(job):
    return f'echo "result: {job.sp.i}" >out'


if __name__ == "__main__":
    Project().main()
PYTHON

# expect WHAT COUNT ACTUAL
expect() {
    [[ $2 == "$3" ]] || { echo "$1 gave $3 results of $2" >&2 && return 1; }
}

ours() {
    rm -rf trivial.campaign
    wall_seconds campaign submit trivial.yaml --scheduler local -j 2 --wait
    expect campaign "$runs" "$(sqlite3 trivial.campaign/results.db \
        'SELECT count(DISTINCT i) FROM results_trivial WHERE result = i')"
}

through_xargs() {
    xargs -d '\n' -P2 -n1 bash -c <commands >>xargs.out
}

floor() {
    rm -f xargs.out
    wall_seconds through_xargs
    expect xargs "$runs" "$(grep -c result xargs.out)"
}

gnu_parallel() {
    rm -rf parallel.out parallel.log
    HOME=$PWD wall_seconds parallel -j 2 --joblog parallel.log --results 'parallel.out/{#}/' \
        :::: peer_commands
    expect parallel "$peer_runs" "$(find parallel.out -name stdout -size +0 | wc -l)"
}

through_signac() {
    "$python" -c "import signac
project = signac.init_project()
for i in range($peer_runs):
    project.open_job({'i': i}).init()"
    "$python" project.py run --parallel 2
}

# Told of no scheduler, flow would look for one by calling its commands.
signac_flow() {
    rm -rf .signac workspace
    SIGNAC_FLOW_ENVIRONMENT=StandardEnvironment wall_seconds through_signac
    expect signac-flow "$peer_runs" "$(find workspace -name out -size +0 | wc -l)"
}

# beside_peer FUNCTION: a line for each round, in milliseconds a run.
beside_peer() {
    local our_seconds their_seconds
    while read -r our_seconds _; do
        their_seconds=$("$1")
        awk "BEGIN { print 1000 * $our_seconds / $runs, 1000 * $their_seconds / $peer_runs }"
    done < <(head -n 3 rounds)
}

for ((round = 0; round < ${ROUNDS:-5}; round++)); do
    ((round % 2)) || our_seconds=$(ours)
    their_seconds=$(floor)
    ((round % 2 == 0)) || our_seconds=$(ours)
    echo "$our_seconds $their_seconds"
done >rounds

heading campaign xargs
report "$runs trivial runs, 2 at a time (s)" 0 1.3 <rounds
figure "files that they leave" "$(find trivial.campaign ! -type d | wc -l)" 100

if [[ $(parallel --version 2>/dev/null) == "GNU parallel"* ]]; then
    heading campaign parallel
    beside_peer gnu_parallel | report "ms a run; parallel makes $peer_runs" ''
else
    echo "GNU parallel is not installed."
fi

python=$(type -P python3 || true)
if [[ $python ]] && "$python" -c 'import flow' 2>/dev/null; then
    heading campaign signac-flow
    beside_peer signac_flow | report "ms a run; signac-flow makes $peer_runs" ''
else
    echo "signac-flow is not installed: the python3 on PATH can't import flow."
fi
