#!/bin/bash
# What a parallel file system would feel of the jobs: their metadata calls and syncs, by strace.
# "Shared" are those under the folder of the spec; the rest are mostly bash's libraries and locale.
# While runs are short, the syncs and the looks for cancelled runs go by the clock, so they vary.
# shellcheck disable=SC2016

# shellcheck source=tests/bench/common.bash
source "${0%/*}/common.bash"
# shellcheck source=tests/node_calls.bash
source "${0%/*}/../node_calls.bash"

runs=$((500 / ${SCALE:-1}))
finished_runs=$((10000 / ${SCALE:-1}))
few_jobs=40
many_jobs=$((few_jobs + 400 / ${SCALE:-1}))
mkdir node_calls
cd node_calls

# submit COUNT LINE...: of a spec with that many runs.
submit() {
    printf '%s\n' "grid: {i: {from: 1, to: $1}}" "${@:2}" >s.yaml
    wall_seconds campaign submit s.yaml --scheduler local -j "${jobs:-1}" --wait >/dev/null
    [[ $(sqlite3 s.campaign/results.db "SELECT count(*) FROM runs WHERE state = 'done'") == "$1" ]]
}

# strace writes its summary once the job has gone.
total_calls() {
    timeout 60 bash -c 'until grep -q " total$" trace; do sleep 0.05; done'
    awk '$NF == "total" { sum += $4 } END { print sum }' trace
}

# per_run COUNT: all calls, shared metadata calls, and syncs.
per_run() {
    awk "BEGIN { print $(total_calls) / $1, $(metadata_calls trace) / $1, $(syncs trace) / $1 }"
}

# The prologue is the same throughout, so that all runs are of one pool.
prologue() {
    tracing_prologue | sed 's/-v TRACED/& || -e untraced/'
}

# traced_job EARLIER COUNT LINE...: of a job that adds COUNT runs to EARLIER finished ones.
traced_job() {
    rm -f trace
    (($1)) || rm -rf s.campaign
    submit $(($1 + $2)) "${@:3}" "$(prologue)"
    per_run "$2"
}

# late_job JOBS: the shared metadata calls of a job that starts after that many have finished.
late_job() {
    rm -rf s.campaign
    jobs=40 submit "$1" "$plain" 'job: {runs_per_job: 1}'
    start_late_job trace s.campaign
    metadata_calls trace
}

plain="run: 'echo \"result: \$i\"'"

first_job() {
    traced_job 0 "$runs" "$plain"
}

later_job() {
    cd later
    traced_job $((finished_runs + round * runs)) "$runs" "$plain"
}

mkdir later
(cd later && touch untraced && jobs=2 submit "$finished_runs" "$plain" "$(prologue)" && rm untraced)
in_turns 3 later_job first_job >rounds

seq -f 'echo "result: %.0f"' "$runs" | trace_calls trace xargs -d '\n' -n1 bash -c >/dev/null
heading job xargs
awk "{ print \$4, $(total_calls) / $runs }" rounds | report "calls a run, on any file system" ''
heading later first
cut -d ' ' -f 2,5 rounds | report "shared calls a run, after $finished_runs runs" 0 1.1
cut -d ' ' -f 3,6 rounds | report "syncs a run, after $finished_runs runs" ''
counts="$(late_job "$many_jobs") $(late_job "$few_jobs")"
report "a late job's, after $many_jobs and $few_jobs jobs" 0 1.1 <<<"$counts"

counts=$(traced_job 0 "$runs" 'run: echo 1 >"$RUN_DIR/out"' 'files: {input: text}' \
    'metrics: {v: {regex: (1), from: $RUN_DIR/out}}')
read -r _ metadata _ <<<"$counts"
figure "shared calls a run, with two files" "$metadata"
counts=$(traced_job 0 8 "run: sleep 1.1; echo 1")
read -r _ _ synced <<<"$counts"
figure "syncs a run of over a second" "$synced"
