#!/usr/bin/env bats
# Campaigns on real Slurm with accounting, as an ordinary user.

# The specs' and wrappers' scripts are expanded where they run.
# shellcheck disable=SC2016

load setup

setup_file() {
    start_cluster --accounting
}

write_host_spec() {
    printf '%s\n' "hosts: $1" 'run: echo "on $(launch hostname | sort | xargs) np $NP $(xargs <"$HOSTFILE")"' \
        "metrics: {ran_on: 'on (.*) np', told: 'np (.*)'}" >s.yaml
}

is_in_maintenance() {
    [[ $(as_user sinfo --noheader --nodes "$1" --partition batch --format %T) == maint ]]
}

@test "load runs mpiload across nodes through PMIx" {
    check_load_crosses_nodes
}

@test "a small job's steps use the PMIx fence that is a barrier, unless the user chose another" {
    printf '%s\n' 'run: echo "v $(launch printenv SLURM_PMIX_FENCE)"' 'metrics: {v: v (.*)}' >s.yaml
    campaign submit --wait
    same ring "$(exported v)"
    echo 'prologue: export SLURM_PMIX_FENCE=tree' >>s.yaml
    campaign submit --tag own --wait
    same tree "$(exported v)"
}

@test "seven hosts in even batches of 4 run as 4 and 2, on just those nodes, and the seventh is named" {
    printf 'n08\r\nn03 slots=2\r\n# rack 2\r\nn05\r\nn01\r\nn07\r\nn02\r\nn06\r\n' >hosts
    write_host_spec '{file: hosts, batch: 4, even: true}'
    run -0 campaign submit --wait
    has "$output" "left out n06"
    same "n01 n03 n05 n08 n02 n07" "$(exported ran_on)"
    same "4 n08 n03 n05 n01 2 n07 n02" "$(exported told)"
    same 2 "$(sql 'SELECT count(*) FROM jobs')"
}

@test "a partition's hosts are frozen per tag, without those that are out of service" {
    write_host_spec '{partition: short, batch: 2, min_batch: 1}'
    as_admin scontrol update NodeName=n07 State=DRAIN Reason=test
    run campaign submit --wait
    as_admin scontrol update NodeName=n07 State=RESUME
    same 0 "$status"
    has "$output" "left out n07, which was drained"
    same n08 "$(exported ran_on)"
    run -0 campaign submit --wait
    has "$output" "nothing new"
}

@test "hosts in maintenance are left out, unless the job names a reservation" {
    write_host_spec '{list: "n[06-08]", batch: 3, min_batch: 1}'
    as_admin scontrol create reservation ReservationName=works StartTime=now Duration=5 \
        Users=tester Flags=maint,ignore_jobs Nodes='n[06-08]'
    eventually is_in_maintenance n08
    run campaign submit --tag outside
    local outside=$output
    echo 'job: {reservation: works}' >>s.yaml
    run campaign submit --tag inside --wait
    eventually as_admin scontrol delete ReservationName=works
    has "$outside" "usable hosts, not 0"
    same 0 "$status"
    same "n06 n07 n08" "$(exported ran_on)"
}

@test "a batch whose host goes out of service is blocked, and the others run" {
    write_host_spec '{list: "n[01-04]", batch: 2}'
    echo 'job: {poll: 1s}' >>s.yaml
    campaign submit --wait
    as_admin scontrol update NodeName=n04 State=DRAIN Reason=test
    run campaign retry --redo --wait
    as_admin scontrol update NodeName=n04 State=RESUME
    same 3 "$status"
    has "$output" "its host n04 is drained"
    same "n01 n02" "$(exported ran_on)"
}

@test "another partition or scheduler makes done runs stale" {
    printf '%s\n' 'run: "true"' 'job: {partition: batch}' >s.yaml
    campaign submit --wait
    run -2 campaign submit --scheduler local
    has "$output" "scheduler of s"
    sed -i s/batch/short/ s.yaml
    run -2 campaign submit
    has "$output" "partition of s"
}

@test "the site's config comes under the user's, and their prologues are joined" {
    # The overlay on /etc is seen by this one command.
    as_admin bash -c 'mkdir -p /run/etc/upper/campaign && cd /run/etc &&
        printf "%s\n" "job: {partition: site, account: site}" "prologue: echo site" >upper/campaign/config.yaml'
    printf '%s\n' 'job: {partition: mine}' 'prologue: echo user' >config
    printf '%s\n' 'run: "true"' 'prologue: echo spec' >s.yaml
    run -0 as_admin unshare --mount bash -c 'mount -t overlay -o lowerdir=/run/etc/upper:/etc none /etc &&
        CAMPAIGN_CONFIG=config campaign plan --script'
    has "$output" $'--partition=mine\n#SBATCH --account=site'
    has "$output" $'echo site\necho user\necho spec'
}

@test "a host that Slurm doesn't have is refused before anything is submitted" {
    write_host_spec '{list: "n[07-09]"}'
    run -2 campaign submit
    has "$output" "s.yaml:1:8: slurm has no host 'n09'"
    same s.yaml "$(ls)"
}

@test "a run that fails once is done; one that always fails ends failed after 3 attempts" {
    printf '%s\n' 'grid: {fails: [1, 9]}' 'run: ((ATTEMPT > fails))' >s.yaml
    run -1 campaign submit --wait
    same "done,2 failed,3" "$(sql 'SELECT state, attempts FROM runs ORDER BY state')"
}

@test "plain submit returns at once, and the campaign finishes, retries included, after its shell has gone" {
    write_gated_spec '[1, 2]'
    # Unreadable at first, so that the retry needs the controller and a new job.
    sed -i 's/  echo "v: /  ((ATTEMPT == 1)) || echo "v: /' s.yaml
    # A login shell that is hung up on, with all of its process group.
    run as_user setsid --wait bash -c 'campaign submit && touch returned; kill -HUP 0'
    [[ -e returned ]]
    touch go
    eventually nothing_is_left
    same "1,2 2,2" "$(sqlite3 -csv s.campaign/results.db 'SELECT v, run_attempts FROM results_s' | paste -sd ' ')"
}

@test "submitting again runs nothing, and a longer axis runs only the new points" {
    write_gated_spec '[1, 2]'
    touch go
    wrap sbatch
    campaign submit --wait
    campaign submit --wait
    same 1 "$(calls_of sbatch)"
    write_gated_spec '[1, 2, 3]'
    campaign submit --wait
    same "1 2 3" "$(sort started | paste -sd ' ')"
    same "1 2 3" "$(exported v)"
}

@test "1,000 trivial runs take at most 3 sbatch calls and 5 polls, and leave at most 300 files" {
    printf '%s\n' 'grid: {i: {from: 1, to: 1000}}' 'run: echo "v $i"' 'metrics: {v: v (.*)}' >s.yaml
    wrap sbatch
    wrap squeue
    wrap sacct
    campaign submit --wait
    (($(cat s{queue,acct}.calls | wc -l) <= 5))
    same "$(seq -s ' ' 1000)" "$(exported v)"
    same 1000 "$(sql 'SELECT count(*) FROM attempts')"
    (($(calls_of sbatch) <= 3))
    (($(find s.campaign | wc -l) <= 300))
    eventually queue_is_empty
}

@test "resources reach Slurm, whatever the user's SBATCH_ and SQUEUE_ variables say" {
    cat >s.yaml <<'EOF'
grid: [{ranks: 3, ranks_per_node: 2}, {ranks: 2, ranks_per_node: 1}]
memory: 100M
job: {partition: short, account: testers}
run: echo "v $SLURM_JOB_PARTITION $SLURM_MEM_PER_NODE $NODES $(launch hostname | sort | xargs)"
metrics: {v: v (.*)}
EOF
    as_user env SBATCH_PARTITION=batch SBATCH_WAIT=1 SQUEUE_STATES=CD campaign submit --wait
    same "short 100 2 n07 n07 n08 short 100 2 n07 n08" "$(exported v)"
    same "300 300" "$(sql 'SELECT time_limit FROM jobs')"
}

@test "a folder with spaces, quotes and percent signs in its name works" {
    as_user mkdir "it's 100%j \$odd"
    cd "it's 100%j \$odd"
    printf '%s\n' 'grid: {i: [1, 2]}' 'prologue: echo "from the prologue"' 'run: "true"' >s.yaml
    campaign submit --wait
    same "from the prologue" "$(campaign logs --job "$(exported run_job --where 'i = 1')")"
}

@test "when sbatch refuses, its words are shown, and a mended spec goes through" {
    printf '%s\n' 'job: {partition: bacth}' 'run: "true"' >s.yaml
    run -3 campaign submit
    has "$output" "invalid partition specified: bacth"
    sed -i s/bacth/batch/ s.yaml
    campaign submit --wait
}

@test "a time past the partition's limit is refused, and a job that can never start is given up" {
    printf '%s\n' 'time: 2h' 'run: "true"' >s.yaml
    run -2 campaign submit
    has "$output" "s.yaml:1:7: this 'time' is past the partition's limit of 1h"
    printf '%s\n' 'nodes: 99' 'run: "true"' >s.yaml
    run -3 campaign submit --wait
    has "$output" "can never start"
    eventually queue_is_empty
}

@test "a prologue that fails blocks its runs, in the shell's words" {
    printf '%s\n' 'grid: {i: [1, 2, 3]}' 'prologue: no-such-module load' 'run: "true"' >s.yaml
    run -3 campaign submit --wait
    has "$output" "no-such-module: command not found"
    runs_are blocked 3
}

@test "a run that times out leaves no rank on any node" {
    printf '%s\n' 'nodes: 2' 'time: 3s' 'attempts: 1' 'job: {max_jobs: 1, nodelist: "n[01-02]"}' \
        'grid: {i: [1, 2]}' \
        'run: if ((i == 1)); then launch sleep 600; else launch bash -c "! pgrep -x sleep -u tester"; fi' >s.yaml
    run -1 campaign submit --wait
    has "$output" "timed out after 3s"
    same 2 "$(exported i)"
}

@test "stop_steps ends the ranks of an srun that was killed" {
    cat >s.yaml <<'EOF'
attempts: 1
time: 1m
run: |
  setsid srun bash -c 'echo $$ >rank; exec sleep 600' &
  until [[ -s rank ]]; do sleep 0.1; done
  kill -KILL -- -$!
  stop_steps
  while kill -0 "$(cat rank)"; do sleep 0.1; done
EOF
    campaign submit --wait
}

@test "a job starts no run that might outlast it, and a new job takes the rest" {
    # The prologue uses up the job's spare time, as far as the worker can tell.
    printf '%s\n' 'grid: {i: [1, 2]}' 'time: 30s' 'job: {time: 1m, max_jobs: 1}' 'run: "true"' \
        'prologue: SECONDS=20' >s.yaml
    campaign submit --wait
    same "2,2" "$(sql 'SELECT count(DISTINCT job), count(*) FROM attempts')"
}

@test "cancel ends this campaign's jobs and no other; a part can be cancelled alone" {
    local other
    other=$(as_user sbatch --parsable --hold --wrap true)
    write_gated_spec '[1, 2, 3]'
    campaign submit -j 1
    eventually runs_are running 1
    campaign cancel --where 'i = 1'
    eventually has_started 2
    same 1 "$(sql 'SELECT count(*) FROM jobs')"
    campaign cancel
    only_other_is_left() { [[ $(as_user squeue --noheader --format=%i) == "$other" ]]; }
    eventually only_other_is_left
    runs_are cancelled 3
    same "1 2" "$(paste -sd ' ' started)"
}

@test "status says why a job waits" {
    printf '%s\n' 'job: {options: [--hold], poll: 1s}' 'run: "true"' >s.yaml
    campaign submit --once
    has "$(campaign status)" "1 job queued (JobHeldUser)"
    runs_are queued 1
}

@test "the user's own scancel cancels the runs, until the next submit" {
    check_scancel_is_obeyed
}

@test "for a job that squeue has forgotten, sacct tells that an administrator cancelled it" {
    write_gated_spec '[1]'
    campaign submit --once
    eventually has_started 1
    local job
    job=$(sql 'SELECT job FROM jobs')
    is_accounted() { [[ $(as_user sacct -nPX -j "$job" -o state,jobname) == "$1|s."* ]]; }
    # For its first seconds, a job's record lacks its name.
    eventually is_accounted RUNNING
    as_admin scancel "$job"
    eventually is_accounted "CANCELLED by 0"
    eventually queue_is_empty
    wrap squeue '$real "$@" | grep -v CANCELLED; exit 0'
    touch go
    campaign resume --wait
    same "CANCELLED by 0" "$(sql "SELECT reason FROM jobs WHERE state = 'failed'")"
    same 1 "$(exported v)"
}

@test "a requeued job's run goes again, and spends no attempt" {
    write_gated_spec '[1]'
    printf '%s\n' 'attempts: 1' 'job: {poll: 1s}' >>s.yaml
    campaign submit
    eventually has_started 1
    local job
    job=$(sql 'SELECT job FROM jobs')
    as_admin scontrol requeue "$job"
    eventually runs_are queued 1
    touch go
    eventually as_admin scontrol update "JobId=$job" StartTime=now
    campaign resume --wait
    same "1,2" "$(exported v,run_attempts)"
}

@test "a submit quota only slows the campaign down" {
    write_gated_spec '{from: 1, to: 6}'
    echo 'job: {poll: 1s, runs_per_job: 1}' >>s.yaml
    touch go
    as_admin sacctmgr -i modify user tester set MaxSubmitJobs=2
    has_quota() { as_admin scontrol show assoc_mgr users=tester flags=assoc | grep -q "MaxSubmitJobs=$1"; }
    eventually has_quota 2
    run campaign submit --wait
    as_admin sacctmgr -i modify user tester set MaxSubmitJobs=-1
    eventually has_quota ' '
    same 0 "$status"
    has "$output" "a limit on submitted jobs is reached"
    has "$output" AssocMaxSubmitJobLimit
    same "$(seq 6)" "$(sort started)"
}

@test "jobs that sbatch made, though it reported a failure, are found and not submitted twice" {
    write_gated_spec '[1, 2]'
    touch go
    wrap sbatch '$real "$@" >/dev/null; echo "sbatch: error: Socket timed out on send/recv operation" >&2; exit 1'
    campaign submit --wait
    same 1 "$(calls_of sbatch)"
    same "1 2" "$(sort started | paste -sd ' ')"
    has "$(exported run_job)" _
}

@test "controllers on two hosts share a campaign, and run each run once" {
    write_gated_spec '{from: 1, to: 12}'
    echo 'job: {runs_per_job: 2, max_jobs: 3}' >>s.yaml
    touch go
    campaign submit --once
    "$TESTCLUSTER" run "$CLUSTER" --host n08 campaign resume --wait &
    campaign resume --wait
    wait $!
    same "$(seq 12)" "$(sort -n started)"
    same 6 "$(sql 'SELECT count(*) FROM jobs')"
}

@test "jobs that a dying controller never submitted are not held against their runs" {
    printf '%s\n' 'grid: {i: [1, 2, 3]}' 'run: "true"' >s.yaml
    wrap sbatch 'rm "$0"; kill -KILL $PPID'
    run ! campaign submit
    # Instead of waiting out the time in which such a job may yet appear.
    sqlite3 s.campaign/results.db 'UPDATE submission SET created = created - 300'
    campaign resume --wait
    runs_are 'done' 3
}

@test "a squeue that fails changes nothing" {
    write_gated_spec '[1]'
    campaign submit --once
    eventually has_started 1
    wrap squeue 'echo "slurm_load_jobs error: Socket timed out" >&2; exit 1'
    run -0 campaign resume --once
    has "$output" "does not answer"
    runs_are running 1
    touch go
    campaign resume --wait
    same 1 "$(cat started)"
}
