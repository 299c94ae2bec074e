#!/usr/bin/env bats
# What must hold under PBS and Cobalt, against their stand-ins. tests/cluster has the like for Slurm.

# The specs' scripts are expanded where they run.
# shellcheck disable=SC2016

load setup
load ../backends/driver

# wrap COMMAND SCRIPT: in which `real` is the stand-in's, and `once` is true the first time.
wrap() {
    printf '#!/bin/bash\nreal() { ~/standin/%s "$@"; }\nonce() { mkdir ~/once 2>/dev/null; }\n%s\n' "$1" "$2" >~/bin/"$1"
    chmod +x ~/bin/"$1"
}

calls_of() {
    grep -c "^$1" ~/queue/calls || true
}

# A pass, if a poll is due by then.
passes_until() {
    campaign resume --once 2>/dev/null || true
    "$@"
}

# Stands for the minute in which polls must miss a job.
age_doubts() {
    sqlite3 -cmd '.timeout 20000' s.campaign/results.db 'UPDATE job SET doubted_since = doubted_since - 60'
}

# is_replaced STARTS
is_replaced() {
    age_doubts && passes_until has_started "$1"
}

jobs_are() {
    [[ $(sql 'SELECT state FROM jobs') == "$1" ]]
}

one_run() {
    job_spec "${1-}" 'run: echo ran >>started' 'time: 1m'
}

@test "a job whose reply is lost is found in the queue, not submitted again" {
    one_run
    touch ~/queue/stopped
    wrap qsub 'real "$@" >/dev/null; echo "qsub: words never seen before" >&2; exit 1'
    campaign submit --once
    eventually passes_until jobs_are queued
    rm ~/queue/stopped
    campaign resume --wait
    same "1 ran" "$(calls_of qsub) $(<started)"
    has "$(exported run_job)" 101
}

@test "a job that ran and was forgotten while its controller lay dead in qsub is not run again" {
    one_run
    touch ~/queue/no_history
    wrap qsub 'real "$@" >/dev/null; kill -KILL "$PPID"'
    run -137 campaign submit --once
    eventually job_is_gone 101
    campaign resume --wait
    same "1 ran completed" "$(calls_of qsub) $(<started) $(sql 'SELECT state FROM jobs')"
    has "$(exported run_job)" 101
}

@test "a job that never arrived is submitted anew, and does no work if it turns up after all" {
    one_run
    wrap qsub 'once && { printf "%s\0" "$@" >~/late; exit 124; }; real "$@"'
    campaign submit --once
    eventually is_replaced 1
    campaign resume --wait
    xargs -0 ~/standin/qsub <~/late
    eventually job_is_gone 102
    same ran "$(<started)"
}

@test "of two copies of a job, the one that works is followed" {
    gated_spec '[1]'
    wrap qsub 'real "$@" >/dev/null; until [[ -e ~/work/started ]]; do sleep 0.05; done; real "$@"'
    campaign submit --once
    eventually job_is_gone 102
    follows_first() { [[ $(last_job) == 101* ]]; }
    eventually passes_until follows_first
    jobs_are running
    touch go
    campaign resume --wait
    same 1 "$(<started)"
}

@test "while the server is away, submit fails and no job is given up" {
    gated_spec '[1]'
    touch ~/queue/away
    run -3 campaign submit
    has "$output" "qstat failed: "
    run -3 campaign doctor
    has "$output" "does not answer"
    rm ~/queue/away
    campaign submit --once
    eventually has_started 1
    touch ~/queue/away
    # Even where a site's wrapper loses the exit status.
    wrap qstat 'real "$@" || true'
    eventually passes_until status_has "qstat failed: "
    age_doubts
    rm ~/queue/away
    touch go
    campaign resume --wait
    same "1 1" "$(calls_of qsub) $(<started)"
}

@test "a server that is away just for qsub blocks no run" {
    one_run
    wrap qsub 'once && touch ~/queue/away; trap "rm -f ~/queue/away" EXIT; real "$@"'
    campaign submit --wait
    same "2 ran" "$(calls_of qsub) $(<started)"
}

@test "a poll is one call for all jobs, and cancel one qdel that spares another job with their id" {
    job_spec 'max_jobs: 3' 'grid: {i: [1, 2, 3]}' 'run: "true"'
    touch ~/queue/stopped
    campaign submit --once
    same 3 "$(calls_of qsub)"
    : >~/queue/calls
    was_asked() { [[ -s ~/queue/calls ]]; }
    eventually passes_until was_asked
    same 1 "$(calls_of '')"
    # The second job's id now belongs to another, and the third has been renamed.
    echo other | tee ~/queue/jobs/102/{name,arguments,script} ~/queue/jobs/103/name
    campaign cancel
    same "qdel 101 103" "$(grep ^qdel ~/queue/calls | sed 's/\.head\.cluster//g')"
    qdel 102
}

@test "a job that its owner deletes is not replaced" {
    gated_spec '[1, 2]'
    campaign submit
    eventually has_started 1
    qdel "$(last_job)"
    eventually runs_are cancelled 2
    touch ~/queue/stopped
    campaign submit
    qdel "$(last_job)"
    eventually runs_are cancelled 2
    jobs_are "cancelled cancelled"
}

@test "a job that ends at its time limit or with its node is replaced, and says why" {
    gated_spec '[1]'
    campaign submit
    eventually has_started 1
    qadmin "$(last_job)" walltime
    eventually has_started 2
    qadmin "$(last_job)" node
    eventually has_started 3
    touch go
    campaign resume --wait
    jobs_are "failed failed completed"
    [[ $(sql 'SELECT reason FROM jobs') == *"past its time limit"*"its first node"* ]]
}

@test "a job that the scheduler has forgotten is replaced" {
    gated_spec '[1]'
    campaign submit --once
    eventually has_started 1
    qadmin "$(last_job)" forget
    touch go
    eventually is_replaced 2
    campaign resume --wait
    jobs_are "lost completed"
}

@test "a refusal blocks the runs with qsub's words, and leaves no environment behind" {
    one_run 'partition: nonesuch'
    run -3 campaign doctor s.yaml
    has "$output" "FAULT request      the queue 'nonesuch' does not exist"
    run -3 campaign submit --wait
    [[ $output == *"its job was refused:"*@("Unknown queue"|"non-existent queue")* ]]
    same "" "$(find . -name environment.sh)"
}

@test "a quota or a closed queue is waited for" {
    job_spec 'runs_per_job: 1' 'grid: {i: [1, 2]}' 'run: "true"'
    touch ~/queue/closed ~/queue/stopped
    echo 1 >~/queue/most
    campaign submit --once
    [[ $(campaign status) == *@("not enabled"|"draining")* ]]
    rm ~/queue/closed
    eventually passes_until status_has "a limit on submitted jobs is reached"
    same "600 1" "$(stat -c %a s.campaign/jobs/*/environment.sh) $(find s.campaign/jobs/* -type d | wc -l)"
    rm ~/queue/stopped
    campaign resume --wait
    runs_are 'done' 2
}

@test "jobs ask for no more time than the queue allows, nor for less" {
    job_spec '' 'run: "true"' 'time: 2h'
    run -2 campaign submit
    has "$output" "s.yaml:3:7: this 'time' is past the partition's limit of 1h"
    one_run
    echo 30 >~/queue/shortest
    campaign submit --wait
    [[ $(grep ^qsub ~/queue/calls | tail -n 1) == *@(--time=30|-lwalltime=1800)" "* ]]
    same 1800 "$(sql 'SELECT time_limit FROM jobs')"
}

@test "a job that can never start blocks its runs" {
    if [[ $BACKEND == pbs ]]; then one_run 'constraint: model=z80'; else one_run 'options: [--dependencies 7]'; fi
    run -3 campaign submit --wait
    has "$output" "$BACKEND can never start its job"
    eventually job_is_gone 101
}

@test "host batches go to their hosts, and wait for none that is down" {
    job_spec '' 'hosts: {list: "n[01-04]", batch: 2}' \
        'run: echo $BATCH $(cat "$HOSTFILE" "${PBS_NODEFILE-$COBALT_NODEFILE}") >>seen'
    campaign submit --wait
    same $'1 n01 n02 n01 n02\n2 n03 n04 n03 n04' "$(sort seen)"

    job_spec 'partition: debug' 'hosts: {batch: 2}' 'run: "true"'
    touch ~/queue/stopped
    campaign submit --tag later
    echo n04 >~/queue/down
    run -3 campaign resume --wait
    has "$output" "its host n04 is down"
    same 3 "$(calls_of qsub)"

    job_spec '' 'hosts: {list: "n01,n09"}' 'run: "true"'
    run -2 campaign submit --tag typo
    has "$output" "$BACKEND has no host 'n09'"
}

@test "campaign batch makes each batch a job on its hosts" {
    printf 'n%02d\n' 3 4 1 2 >mpi_hosts
    write_script run_show 'echo "$1" $(cat "$MPI_HOSTS" "${PBS_NODEFILE-$COBALT_NODEFILE}")'
    BATCH_SIZE=2 campaign batch --scheduler "$BACKEND" --time 1m --wait run_show NP
    same $'2 n03 n04 n03 n04\n2 n01 n02 n01 n02' "$(cat tmp/nohup.{1,2}.out)"
}

@test "a job has the hosts that the scheduler gives, and launch shares the ranks among them" {
    job_spec '' 'nodes: 2' 'ranks_per_node: 2' 'grid: {word: hi}' 'run: |' \
        '  echo "$NODES $NP $HOSTS" $(<"$HOSTFILE") >seen' "  launch sh -c 'echo \$ON_HOST \$word >>ranks'"
    campaign submit --wait
    same "2 4 n01,n02 n01 n02" "$(<seen)"
    same "n01 hi n01 hi n02 hi n02 hi" "$(sort ranks | xargs)"
}

@test "submit inside a job passes on nothing of that job" {
    job_spec '' 'run: echo "${PBS_JOBID-}${COBALT_JOBID-} ${PBS_ARRAY_INDEX-none}" >seen'
    PBS_JOBID=7 COBALT_JOBID=7 PBS_ARRAY_INDEX=3 PBS_DPREFIX='#X' campaign submit --wait
    same "$(last_job) none" "$(<seen)"
}
