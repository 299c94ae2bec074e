#!/usr/bin/env bats
# Campaigns on real Slurm with no slurmdbd, as an ordinary user.

# The specs' and wrappers' scripts are expanded where they run.
# shellcheck disable=SC2016

load setup

setup_file() {
    start_cluster
}

@test "without accounting, load runs mpiload across nodes through PMIx" {
    run -1 as_user sacct
    check_load_crosses_nodes
}

@test "on a login node, --scheduler local runs load there and submits nothing" {
    wrap sbatch
    check_load_campaign local
    same login "$(sql 'SELECT DISTINCT host FROM results_load')"
    [[ ! -e sbatch.calls ]]
}

@test "without accounting, the user's own scancel cancels the runs, until the next submit" {
    check_scancel_is_obeyed
}

@test "a job that vanishes without a record is replaced" {
    write_gated_spec '[1]'
    echo 'job: {poll: 1s}' >>s.yaml
    # As if Slurm forgot a job the moment that it ended.
    wrap squeue '$real "$@" | grep -Ev "CANCELLED|FAILED|COMPLETED"; exit 0'
    campaign submit
    eventually has_started 1
    as_admin scancel --batch --signal=KILL "$(sql 'SELECT job FROM jobs')"
    eventually has_started 2
    touch go
    eventually is_finished
    same 1 "$(exported v)"
    same lost "$(sql 'SELECT state FROM jobs ORDER BY job + 0 LIMIT 1')"
}

@test "a run on a node that dies is done once, elsewhere" {
    write_gated_spec '[1]'
    printf '%s\n' 'attempts: 1' 'job: {poll: 1s, options: [--no-requeue]}' >>s.yaml
    campaign submit
    eventually runs_are running 1
    local node
    node=$(sql 'SELECT hosts FROM jobs')
    "$TESTCLUSTER" kill-node "$CLUSTER" "$node"
    touch go
    campaign resume --wait
    same "1,2" "$(exported v,run_attempts)"
    lacks "$(exported run_hosts)" "$node"
    same "NODE_FAIL" "$(sql "SELECT reason FROM jobs WHERE state = 'failed'")"
}
