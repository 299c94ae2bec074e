#!/usr/bin/env bats
# Host batches across real hosts: through mpirun and ssh, and on Slurm with hosts that are not free.

# The specs' scripts are expanded where they run.
# shellcheck disable=SC2016

load setup

# Each test that drains or kills hosts has its own, which stay so: n03 and n04, n06, n07, n08.
setup_file() {
    start_cluster --ssh
}

# A rank that ignores SIGTERM, and that only a search by name can find.
write_stubborn_rank() {
    cp /bin/sleep stubborn
    write_script rank 'trap "" TERM' 'hostname >>started' 'exec ./stubborn 600'
}

has_no_rank() {
    local host
    for host; do
        ! as_user --host "$host" pgrep -l -x 'stubborn|orted|mpirun' || return 1
    done
}

@test "without a scheduler, batches run at once on their own hosts, with the run's variables and the kernels" {
    ignore_leaks
    cat >s.yaml <<'END'
hosts: {list: 'n[01-04]', batch: 2}
grid: {word: ["it's $$5"]}
run: |
  launch bash -c 'touch "$HOSTNAME"; until [[ -e n01 && -e n03 ]]; do sleep 0.05; done
      echo "$HOSTNAME $BATCH $word" >"$HOSTNAME"'
  launch mpiload --nmsg 1 --fpmax 0
parse: table
END
    wrap sbatch
    campaign submit --scheduler local --wait
    [[ ! -e sbatch.calls ]]
    same "n01 1 it's \$5|n02 1 it's \$5|n03 2 it's \$5|n04 2 it's \$5" "$(cat n0? | paste -sd '|')"
    same "n02,n01 n04,n03" "$(exported host,partner_host)"
    has "$(campaign show "$(sql 'SELECT run_id FROM runs LIMIT 1')")" 'mpirun -n "$NP" --host "$HOSTS"'
}

@test "campaign batch outlives its login, and cancel leaves no rank on any host" {
    write_stubborn_rank
    printf '%s\n' n0{1..5} >mpi_hosts
    write_script run_ranks 'mpirun -np "$1" -map-by node -machinefile "$MPI_HOSTS" ./rank'
    run as_user setsid --wait bash -c 'BATCH_SIZE=2 campaign batch run_ranks NP && touch returned; kill -HUP 0'
    [[ -e returned ]]
    eventually has_started 4
    same "n01 n02 n03 n04" "$(sort started | xargs)"
    queue_is_empty
    run ! has_no_rank n04
    campaign cancel
    eventually has_no_rank login n0{1..4}
    runs_are cancelled 2
}

@test "without a scheduler, a time-out leaves no rank on any host, even where one host has died" {
    write_stubborn_rank
    # The time runs only once the ranks are up.
    spec 'hosts: {list: "n01,n02,n05,n08", batch: 2}' 'time: 1s' 'attempts: 1' 'run: sleep 600' \
        'before: launch ./rank & until [[ -e go ]]; do sleep 0.05; done'
    campaign submit --scheduler local
    eventually has_started 4
    # Its link goes first, or the kernel would close its connections as a dead host never does.
    as_admin --host n08 ip link set eth0 down
    "$TESTCLUSTER" kill-node "$CLUSTER" n08
    touch go
    eventually status_has "2 failed: timed out after 1s"
    eventually has_no_rank login n01 n02 n05
}

@test "campaign batch on Slurm runs each batch on its hosts, without a drained one" {
    printf '%s\n' n01 'N02 slots=2' n06 n05.example n05 >mpi_hosts
    write_script run_where 'echo "$1: $(srun hostname | sort | xargs)"'
    as_admin scontrol update NodeName=n06 State=DRAIN Reason=test
    run -0 as_user env BATCH_SIZE=2 campaign batch --scheduler slurm --time 1m --wait run_where NP
    has "$output" "left out n06, which was drained"
    same $'2: n01 n02\n2: n05' "$(cat tmp/nohup.*.out)"
    same $'n01\nN02 slots=2' "$(<tmp/mpi_hosts.1)"
    has "$(campaign hosts --format csv)" n06,untested
    echo n09 >>mpi_hosts
    run -2 campaign batch --scheduler slurm --time 1m run_where
    has "$output" "mpi_hosts:6:1: slurm has no host 'n09'"
}

@test "on Slurm, a batch waits for a busy host and status names it, but not for one that is then drained" {
    local other
    other=$(as_user sbatch --parsable --exclusive --nodes=2 --nodelist=n02,n04 --wrap 'sleep 600')
    other_runs() { [[ $(as_user squeue --noheader --format=%T) == RUNNING ]]; }
    eventually other_runs
    spec 'hosts: {list: "n[01-05]", batch: 2, min_batch: 1}' 'job: {poll: 1s}' 'run: "true"'
    run -0 campaign submit
    lacks "$output" "left out"
    eventually status_has "2 batches wait for hosts that are busy with other jobs: n02,n04"
    eventually runs_are 'done' 1

    as_admin scontrol update 'NodeName=n[03-04]' State=DRAIN Reason=test
    eventually runs_are blocked 1
    run -0 campaign status
    has "$output" "1 blocked: its host n03 is drained, its host n04 is draining"
    has "$output" "1 batch waits for hosts that are busy with other jobs: n02"

    as_user scancel "$other"
    eventually is_finished
    same "n01,n02 n05" "$(exported run_hosts)"
}

@test "on Slurm, a batch whose first host dies under it is given up, and later ones leave that host out" {
    spec 'hosts: {list: "n01,n05,n07", batch: 1}' 'job: {poll: 1s}' \
        'run: echo >>started; [[ $HOSTS != n07 ]] || sleep 600'
    campaign submit
    eventually has_started 3
    "$TESTCLUSTER" kill-node "$CLUSTER" n07
    # Instead of waiting until Slurm finds out.
    as_admin scontrol update NodeName=n07 State=DOWN Reason=test
    eventually is_finished
    has "$(campaign status)" "1 blocked: its host n07 is down"
    same "n01 n05" "$(exported run_hosts)"
    eventually queue_is_empty
    run -0 campaign submit --tag later --wait
    has "$output" "left out n07, which was down"
}
