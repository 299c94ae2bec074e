#!/usr/bin/env bats
# Retries on other hosts, sick nodes and lack of memory, under real Slurm.
# shellcheck disable=SC2016

load setup

setup_file() {
    start_cluster
}

has_diverted_queue() {
    ! as_user squeue --noheader --format='%T %x %N' | grep -qv '^PENDING n07 \|n08$'
}

@test "the last attempt goes to other hosts, beside those that the user excludes" {
    cat >s.yaml <<'EOF'
job: {options: ['--exclude=n[02-07]']}
run: '[[ $HOSTS != n01 ]]'
EOF
    campaign submit --wait
    same "n01,failed n01,failed n08,done" "$(sql 'SELECT hosts, outcome FROM attempts')"
    same 2 "$(sql 'SELECT count(*) FROM jobs')"
}

@test "where there are no other hosts, the last attempt is made all the same" {
    cat >s.yaml <<'EOF'
attempts: 2
run: ((ATTEMPT == 2))
experiments:
  whole: {nodes: 2, job: {partition: short}}
  hidden: {job: {options: ['--exclude=n[02-08]']}}
EOF
    campaign submit --wait
    same 4 "$(sql 'SELECT count(*) FROM attempts')"
}

@test "a sick node does not eat the pool" {
    cat >s.yaml <<'EOF'
grid: {i: {from: 1, to: 200}}
exclusive: true
job: {partition: short, max_jobs: 6}
run: |
  [[ $HOSTS != n07 ]]
  until [[ -e go ]]; do sleep 0.05; done
EOF
    campaign submit
    eventually status_has "keeping off n07"
    eventually has_diverted_queue
    touch go
    campaign resume --wait
    same n08 "$(sql 'SELECT DISTINCT run_hosts FROM results_s')"
    same 1 "$(sql "SELECT count(DISTINCT run_id) BETWEEN 10 AND 60 FROM attempts WHERE hosts = 'n07'")"
}

@test "a node that fails the prologue is avoided, however many jobs it took" {
    cat >s.yaml <<'EOF'
grid: {i: {from: 1, to: 6}}
exclusive: true
job: {partition: short, max_jobs: 6}
prologue: |
  [[ $SLURMD_NODENAME != n07 ]]
  until [[ -e go ]]; do sleep 0.05; done
run: 'true'
EOF
    campaign submit
    eventually status_has "keeping off n07"
    touch go
    campaign resume --wait
    runs_are 'done' 6
}

@test "jobs that leave the queue while the disk is full count against neither pool nor hosts" {
    printf '%s\n' 'grid: {i: [1, 2, 3, 4]}' 'exclusive: true' 'run: "true"' >s.yaml
    local state=$CLUSTER/scratch/s.campaign
    as_admin scontrol update PartitionName=batch State=DOWN
    campaign submit --once --dir "$state"
    run ! as_user cp /dev/zero "$state/ballast"
    as_admin scontrol update PartitionName=batch State=UP
    eventually queue_is_empty
    as_user rm "$state/ballast"
    run -0 campaign resume --wait --dir "$state"
    lacks "$output" "keeping off"
    same 4 "$(sql --dir "$state" "SELECT count(*) FROM jobs WHERE state = 'failed'")"
}

@test "an experiment that fails on three sets of hosts halts, and names them" {
    printf '%s\n' 'grid: {i: {from: 1, to: 500}}' 'attempts: 1' 'job: {max_jobs: 1}' 'run: exit 7' >s.yaml
    run -1 campaign submit --wait
    has "$output" "470 blocked: halted, as 10 runs failed and none passed on n01, nor on n02, nor on n03: exit status 7"
}

# The test cluster has no cgroups, so n08 gets the files in which the kernel would count.
@test "a run that the kernel killed for memory is not done, and takes the next entry of memory" {
    as_admin --host n08 bash -c 'mount -t tmpfs none /sys/fs/cgroup && cd /sys/fs/cgroup && mkdir memory &&
        printf "oom 0\noom_kill 4\n" >memory.events && chmod 666 memory.events &&
        ln memory.events memory/memory.oom_control'
    cat >s.yaml <<'EOF'
grid: {wanted: [100, 300]}
memory: [100M, 200M, 300M]
job: {nodelist: n08, max_jobs: 1}
run: |
  if ((SLURM_MEM_PER_NODE < wanted)); then
    printf 'oom 0\noom_kill %d\n' $((4 + ATTEMPT)) >/sys/fs/cgroup/memory.events
  fi
  echo "had $SLURM_MEM_PER_NODE"
metrics: {had: 'had (\d+)'}
EOF
    run campaign submit --wait
    as_admin --host n08 umount /sys/fs/cgroup
    same 0 "$status"
    same "100,1 300,3" "$(exported had,run_attempts)"
    same 2 "$(sql "SELECT count(*) FROM attempts WHERE outcome = 'out of memory'")"
}

@test "Slurm's word that a rank was killed for memory outranks exit status 0" {
    cat >s.yaml <<'EOF'
attempts: 1
run: |
  echo "slurmstepd: error: Detected 1 oom-kill event(s) in StepId=$SLURM_JOB_ID.0." >&2
EOF
    run -1 campaign submit --wait
    has "$output" "1 failed: ran out of memory"
}

# A job for which there is a file hit.ID ends OUT_OF_MEMORY.
report_hit_jobs() {
    wrap squeue '$real "$@" | while IFS= read -r row; do
        [[ ! -e '"$WORK"'/hit.${row%%[|_]*} ]] || row=${row/COMPLETED/OUT_OF_MEMORY}
        echo "$row"
    done'
}

@test "a job that ends OUT_OF_MEMORY keeps no result, and its runs are told apart" {
    report_hit_jobs
    cat >s.yaml <<'EOF'
grid: {wanted: [100, 200]}
memory: [100M, 200M]
job: {max_jobs: 1}
run: |
  ((SLURM_MEM_PER_NODE >= wanted)) || touch "hit.$SLURM_JOB_ID"
  echo "had $SLURM_MEM_PER_NODE"
metrics: {had: 'had (\d+)'}
EOF
    campaign submit --wait
    same "100,2 200,3" "$(exported had,run_attempts --all)"
}

@test "an attempt that an outage spoilt does not take the blame for its job's lack of memory" {
    report_hit_jobs
    cat >s.yaml <<'EOF'
run: |
  case $ATTEMPT in
    1) echo "srun: error: Unable to confirm allocation for job 1: Unable to contact slurm controller" >&2; exit 1 ;;
    2) touch "hit.$SLURM_JOB_ID" ;;
  esac
EOF
    campaign submit --wait
    same "interrupted out of memory done" "$(sql 'SELECT outcome FROM attempts')"
}

@test "a launch that finds Slurm away waits for it, and spends no attempt" {
    cat >s.yaml <<'EOF'
attempts: 1
run: touch started; until [[ -e go ]]; do sleep 0.05; done; launch true
EOF
    wrap scontrol 'reply=$($real "$@"); status=$?; echo "$reply" | tee -a '"$WORK"'/replies; exit $status'
    campaign submit --once
    eventually test -e started
    "$TESTCLUSTER" stop-slurmctld "$CLUSTER"
    touch go
    has_pinged_twice() { (($(grep -c DOWN replies) >= 2)); }
    run eventually has_pinged_twice
    "$TESTCLUSTER" start-slurmctld "$CLUSTER"
    same 0 "$status"
    campaign resume --wait
    same "interrupted done" "$(sql 'SELECT outcome FROM attempts')"
}
