#!/bin/bash
# One cluster for each file, and for each test an empty folder in the ordinary user's home.

load ../common

TESTCLUSTER=$SOURCE_ROOT/tests/testcluster

start_cluster() {
    ((EUID == 0)) || return 0
    export CLUSTER=$BATS_FILE_TMPDIR/cluster
    "$TESTCLUSTER" start "$CLUSTER" "$@"
    "$TESTCLUSTER" install "$CLUSTER" "$CAMPAIGN_BUILD"
}

teardown_file() {
    ((EUID != 0)) || "$TESTCLUSTER" stop "$CLUSTER"
}

as_user() {
    "$TESTCLUSTER" run "$CLUSTER" "$@"
}

as_admin() {
    "$TESTCLUSTER" run "$CLUSTER" --root "$@"
}

campaign() {
    as_user campaign "$@"
}

setup() {
    ((EUID == 0)) || skip "the test cluster needs root"
    WORK=$CLUSTER/home/$BATS_TEST_NUMBER
    as_user mkdir -p "$WORK" "$CLUSTER/home/bin"
    cd "$WORK" || return
    # The hosts can't see the folder in which the sanitizers would otherwise report.
    export ASAN_OPTIONS=log_path=$WORK/sanitizer UBSAN_OPTIONS=log_path=$WORK/sanitizer
}

queue_is_empty() {
    local jobs
    jobs=$(as_user squeue --noheader) && [[ -z $jobs ]]
}

nothing_is_left() {
    ! as_user pgrep -u tester -x campaign >/dev/null && queue_is_empty
}

teardown() {
    ((EUID == 0)) || return 0
    rm -f "$CLUSTER"/home/bin/*
    # A test that failed may have left a command stopped with the lock.
    [[ ! -s stopped ]] || as_user kill -CONT "$(cat stopped)" 2>/dev/null || true
    campaign cancel 2>/dev/null || true
    as_user scancel --user tester
    eventually nothing_is_left
    ! cat "$WORK"/sanitizer.* 2>/dev/null
}

# wrap COMMAND [SCRIPT]: notes each call in COMMAND.calls, then runs SCRIPT, or else the real one.
wrap() {
    # shellcheck disable=SC2016
    printf '#!/bin/bash\nreal=/usr/bin/%s\necho "$*" >>%s.calls\n%s\n' \
        "$1" "$WORK/$1" "${2:-exec \$real \"\$@\"}" >"$CLUSTER/home/bin/$1"
    chmod +x "$CLUSTER/home/bin/$1"
}

calls_of() {
    grep -c '' "$WORK/$1.calls"
}

# check_load_campaign SCHEDULER: an empty one is the default.
check_load_campaign() {
    ignore_leaks
    campaign init load
    campaign submit load.yaml --profile quick --wait ${1:+--scheduler "$1"}
    campaign export >load.csv
    has "$(head -n 1 load.csv)" "experiment,ranks,compute,pairs,repeat,rank,partner,length,abstime,role,time"
    same 181 "$(wc -l <load.csv)"
    runs_are 'done' 8
}

check_load_crosses_nodes() {
    wrap srun
    check_load_campaign ''
    same "$(sql 'SELECT count(*) FROM attempts')" "$(grep -c -- '--mpi=pmix mpiload' srun.calls)"
    same "0,4" "$(sql 'SELECT sum(host = partner_host), max(hosts) FROM results_load,
        (SELECT count(DISTINCT host) AS hosts FROM results_load GROUP BY run_id)')"
}

check_scancel_is_obeyed() {
    write_gated_spec '[1, 2]'
    echo 'job: {max_jobs: 1, poll: 2s}' >>s.yaml
    campaign submit
    eventually has_started 1
    as_user scancel "$(sql 'SELECT job FROM jobs')"
    eventually runs_are cancelled 2
    same cancelled "$(sql 'SELECT state FROM jobs')"
    touch go
    campaign submit --wait
    same "1 2" "$(exported v)"
}
