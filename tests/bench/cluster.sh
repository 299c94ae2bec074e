#!/bin/bash
# On the test cluster: trivial runs against a bare job array, and uneven runs against the ideal.
# shellcheck source=tests/bench/common.bash
source "${0%/*}/common.bash"

if ((EUID != 0)) || ! command -v sbatch >/dev/null; then
    echo "cluster: left out, as the test cluster needs root and 'tests/packages cluster'"
    exit
fi

trivial_runs=$((1000 / ${SCALE:-1}))
uneven_runs=$((400 / ${SCALE:-1}))
testcluster=${0%/*}/../testcluster
# Not in the build's folder, which the cluster's user may be unable to reach.
cluster=$(mktemp --dry-run /tmp/campaign-bench.XXXXXX)
trap '"$testcluster" stop "$cluster"' EXIT
records=$PWD/cluster
mkdir "$records"

as_user() {
    "$testcluster" run "$cluster" "$@"
}

enter_new_folder() {
    as_user mkdir -p "$cluster/home/$1"
    cd "$cluster/home/$1"
}

# `sbatch --wait` would notice the end up to 10 seconds late.
await_empty_queue() {
    # shellcheck disable=SC2016
    as_user bash -c 'while [[ $(squeue --noheader) ]]; do sleep 0.5; done'
}

start_cluster() {
    "$testcluster" start "$cluster" --accounting
    "$testcluster" install "$cluster" "$CAMPAIGN_BUILD"
    # A fresh slurmctld takes seconds over its first job.
    enter_new_folder first
    as_user sbatch --quiet --wrap true
    await_empty_queue
}

# Slurm remembers ended jobs for minutes and at 10,000 takes no more, so each round has a new
# cluster. It starts jobs once a second, so the rounds begin all over that second.
enter_round() {
    if [[ ! -e $records/calls.$round ]]; then
        cd /
        "$testcluster" stop "$cluster"
        start_cluster >&2
        touch "$records/calls.$round"
    fi
    enter_new_folder "$1"
    sleep "$((round * 618 % 1000))e-3"
}

bare_array() {
    # shellcheck disable=SC2016
    as_user sbatch --array="1-$trivial_runs" --wrap 'echo "$SLURM_ARRAY_TASK_ID"' || return
    await_empty_queue
}

time_bare_array() {
    enter_round bare
    wall_seconds bare_array
    expect_lines "$trivial_runs" sort -u slurm-*.out
}

time_trivial_runs() {
    enter_round trivial
    cat >s.yaml <<END
grid: {n: {from: 1, to: $trivial_runs}}
run: echo "\$n"
metrics: {echoed: '(\d+)'}
END
    mkdir counted
    as_user touch calls
    for command in sbatch squeue sacct; do
        printf '#!/bin/sh\necho %s >>%s/calls\nexec %s "$@"\n' \
            "$command" "$PWD" "$(command -v "$command")" >"counted/$command"
    done
    chmod +x counted/*
    # shellcheck disable=SC2016
    wall_seconds as_user bash -c 'PATH=$PWD/counted:$PATH exec campaign submit s.yaml --wait'
    expect_lines "$trivial_runs" sqlite3 s.campaign/results.db 'SELECT DISTINCT echoed FROM results_s'
    cp calls "$records/calls.$round"
    await_empty_queue
}

# most_calls PATTERN: in any round.
most_calls() {
    for calls in "$records"/calls.*; do
        grep -cE "$1" "$calls" || true
    done | sort -n | tail -n 1
}

# Eight jobs of a node each, while another job holds one node for a third of the time. Prints the
# seconds from the first job's start until `submit --wait` returns, and the ideal: the sum of the
# sleeps plus the last job's lateness, over 8. So seven jobs start at once, and nothing else costs time.
time_uneven_runs() {
    enter_new_folder "uneven.$1"
    awk -v runs="$uneven_runs" -v seed="$1" 'BEGIN { srand(seed)
        for (n = 0; n < runs; n++) printf "%f %.4f\n", rand(), 0.05 + 1.95 * n / (runs - 1) }' |
        sort -g | cut -d ' ' -f 2 >lengths
    cat >s.yaml <<END
grid: {length: [$(paste -sd , lengths)]}
prologue: echo "\$EPOCHREALTIME" >>starts
run: sleep "\$length"
exclusive: true
job: {max_jobs: 8}
END
    as_user sbatch --quiet --exclusive --wrap "sleep $((uneven_runs / 24))"
    wall_seconds as_user campaign submit s.yaml --wait >/dev/null
    local end=$EPOCHREALTIME
    expect_lines "$uneven_runs" sqlite3 s.campaign/results.db "SELECT run_id FROM runs WHERE state = 'done'"
    sort -g starts | awk -v end="$end" 'NR == FNR { work += $1; next } { start[FNR] = $1 } END {
        if (FNR != 8) { print "cluster: " FNR " jobs started, not 8" >"/dev/stderr"; exit 1 }
        print end - start[1], (work + start[8] - start[1]) / 8 }' lengths -
    await_empty_queue
}

heading array campaign
in_turns 21 time_bare_array time_trivial_runs >"$records/rounds"
report "$trivial_runs trivial runs, seconds" 10 <"$records/rounds"
figure 'calls of sbatch' "$(most_calls sbatch)" 3
figure 'calls of squeue and sacct' "$(most_calls 'squeue|sacct')" 5

heading campaign ideal
for ((round = 1; round <= ${ROUNDS:-5}; round++)); do
    time_uneven_runs "$round"
done >"$records/rounds"
report "$uneven_runs uneven runs on 8 jobs, seconds" 0 1.15 <"$records/rounds"
