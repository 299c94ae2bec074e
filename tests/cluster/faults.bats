#!/usr/bin/env bats
# What sites, users' shells and Slurm itself do to a tool that submits and polls.

# The specs' and wrappers' scripts are expanded where they run.
# shellcheck disable=SC2016

load setup

setup_file() {
    start_cluster --accounting
}

# write_held_spec RUNS [JOB_KEYS]
write_held_spec() {
    printf '%s\n' "grid: {i: {from: 1, to: $1}}" 'run: "true"' "job: {options: [--hold], ${2-}}" >s.yaml
}

queued_jobs() {
    as_user squeue --noheader --array --format=%i --sort=i | paste -sd ' '
}

# with_setting LINE COMMAND...: a later line of slurm.conf beats an earlier one.
with_setting() {
    local conf=$CLUSTER/etc/slurm.conf before status=0
    before=$(<"$conf")
    echo "$1" >>"$conf"
    as_admin scontrol reconfigure
    "${@:2}" || status=$?
    echo "$before" >"$conf"
    as_admin scontrol reconfigure
    return "$status"
}

@test "a job for a named cluster is followed and cancelled there, whatever later shells name" {
    write_held_spec 2
    as_user env SBATCH_CLUSTERS=test campaign submit --once
    same "$(queued_jobs)" "$(sql 'SELECT job FROM jobs')"
    wrap squeue
    wrap scancel
    as_user env SLURM_CLUSTERS=elsewhere campaign cancel
    has "$(<squeue.calls)" --clusters=test
    has "$(<scancel.calls)" --clusters=test
    eventually queue_is_empty
}

@test "a job that ends just before its scancel is no fault of the scheduler" {
    write_held_spec 1
    campaign submit --once
    wrap scancel '$real --user tester; $real "$@" || { echo $? >status; exit 1; }'
    run -0 campaign cancel
    same 1 "$(<status)"
    run -0 campaign status
    lacks "$output" "does not answer"
}

@test "show asks the job's own cluster what its ranks used" {
    echo 'run: launch true' >s.yaml
    as_user env SBATCH_CLUSTERS=test campaign submit --wait
    local id
    id=$(exported run_id)
    wrap sacct
    as_user env SLURM_CLUSTERS=elsewhere campaign show "$id"
    has "$(grep TotalCPU sacct.calls)" --clusters=test
}

@test "a site's notices on either stream don't hide the job's id" {
    write_held_spec 2
    wrap sbatch 'echo "3 days to maintenance"; echo "sbatch: error: 99" >&2; $real "$@"; echo "Have a nice day"'
    campaign submit --once
    same "$(queued_jobs)" "$(sql "SELECT job FROM jobs WHERE state = 'queued'")"
}

@test "a job is looked for before an error that is not known counts as a refusal" {
    write_held_spec 2
    wrap sbatch '$real "$@" >/dev/null; echo "the audit log is full" >&2; exit 1'
    campaign submit --once
    campaign resume --once
    same 1 "$(calls_of sbatch)"
    same "$(queued_jobs)" "$(sql "SELECT job FROM jobs WHERE state = 'queued'")"
}

@test "a refusal stands, though Slurm lists the job that it refused" {
    printf '%s\n' 'run: "true"' 'job: {partition: short, options: ["--exclude=n[07-08]"]}' >s.yaml
    run -3 campaign submit
    has "$output" "its job was refused"
    has "$(as_user squeue --states=all --format=%T)" FAILED
}

@test "an array past the site's limit is split, down to single jobs" {
    write_held_spec 5
    # Slurm overlooks a change of this within a second of the last.
    is_refused() { as_admin scontrol reconfigure && ! as_user sbatch --test-only "--array=$1" --wrap true; }
    submit_once_refused() { eventually is_refused "$1" && campaign submit --once --tag "$2"; }
    with_setting SchedulerParameters=max_array_tasks=2 submit_once_refused 0-2 few
    with_setting SchedulerParameters=max_array_tasks=1 submit_once_refused 0-1 none
    same "few,5,4 none,5,0" "$(sql "SELECT tag, count(*), sum(instr(job, '_') > 0) FROM jobs GROUP BY tag")"
    same 10 "$(queued_jobs | wc -w)"
    same 8 "$(find s.campaign -name script.sh | wc -l)"
    campaign cancel --tag few
}

@test "an option with which a job can't be followed is refused" {
    printf '%s\n' 'run: "true"' 'job: {options: [--array=1-3]}' >s.yaml
    run -3 campaign submit
    has "$output" "a job with --array can't be followed"
    queue_is_empty
}

@test "a partition that is drained is waited for, but not for ever by a tag that never had a job" {
    write_held_spec 1 'partition: short, poll: 1s'
    campaign submit --once --tag proven
    campaign cancel
    as_admin scontrol update PartitionName=short State=DRAIN
    campaign submit --once --tag proven
    run campaign submit --wait --tag new
    as_admin scontrol update PartitionName=short State=UP
    same 3 "$status"
    has "$output" "Required partition not available"
    has_job() { [[ $(campaign status --tag proven --json | jq .runs.queued) == 1 ]]; }
    eventually has_job
    campaign cancel --tag proven
}

@test "an administrator's scancel is not the user's wish, though squeue doesn't tell them apart" {
    write_gated_spec '[1]'
    printf '%s\n' 'attempts: 1' 'job: {poll: 1s}' >>s.yaml
    campaign submit
    eventually has_started 1
    as_admin scancel "$(sql 'SELECT job FROM jobs')"
    eventually has_started 2
    touch go
    eventually is_finished
    same 1 "$(exported v)"
    same "CANCELLED by 0" "$(sql "SELECT reason FROM jobs WHERE state = 'failed'")"
}

@test "a job that Slurm holds after it failed to launch is replaced" {
    printf '%s\n' '#!/bin/sh' "! mkdir $WORK/failed" >fail-once
    chmod +x fail-once
    printf '%s\n' 'run: "true"' 'attempts: 1' 'job: {poll: 1s}' >s.yaml
    with_setting "Prolog=$WORK/fail-once" campaign submit --wait
    as_admin scontrol update "NodeName=$(as_user sinfo --noheader --states=drain --format=%N)" State=RESUME
    same "launch failed requeued held" "$(sql "SELECT reason FROM jobs WHERE state = 'failed'")"
    eventually queue_is_empty
}

@test "cancel spares another job that has the id of one of its own" {
    local other
    other=$(as_user sbatch --parsable --hold --wrap true)
    write_held_spec 1
    wrap sbatch "echo $other"
    campaign submit --once
    campaign cancel
    same "$other" "$(queued_jobs)"
}

@test "a job that is moved, renamed, suspended or missed by one poll is not given up" {
    write_gated_spec '[1]'
    printf '%s\n' 'time: 1m' 'job: {options: [--hold]}' >>s.yaml
    campaign submit --once
    local job
    job=$(sql 'SELECT job FROM jobs')
    as_admin scontrol update "JobId=$job" Partition=short Name=other
    as_user scontrol release "$job"
    eventually has_started 1
    as_admin scontrol suspend "$job"
    as_user env SQUEUE_PARTITION=batch campaign resume --once
    same SUSPENDED "$(sql 'SELECT reason FROM jobs')"
    as_admin scontrol resume "$job"
    wrap squeue 'rm "$0"'
    wrap sacct 'rm "$0"; echo "Slurm accounting storage is disabled" >&2; exit 1'
    campaign resume --once
    same "1 1" "$(calls_of squeue) $(calls_of sacct)"
    touch go
    campaign resume --wait
    same "$job,1" "$(exported run_job,run_attempts)"
}

@test "while accounting is away, the fate of a job that squeue has forgotten stays open" {
    write_held_spec 2 'poll: 1s'
    campaign submit --once
    as_user scancel --user tester
    wrap squeue true
    wrap sacct 'echo "sacct: error: Problem talking to the database: Connection refused" >&2; exit 1'
    campaign resume
    has_asked_often() { [[ -e sacct.calls ]] && (($(calls_of sacct) > 4)); }
    eventually has_asked_often
    runs_are queued 2
    rm "$CLUSTER/home/bin/sacct"
    eventually runs_are cancelled 2
    same 2 "$(sql 'SELECT count(*) FROM jobs')"
}

@test "variables that change what sbatch does, #PBS comments and a backslash in a path do no harm" {
    as_user mkdir 'a\b %a'
    cd 'a\b %a'
    printf '%s\n' 'grid: {path: [x/1, x/2]}' 'prologue: |' '  #PBS -q nowhere' '  #BSUB -q nowhere' '  echo "sees $MINE"' \
        'run: "true"' >s.yaml
    as_user env MINE=this SBATCH_EXPORT=NONE SBATCH_ARRAY_INX=1-9 SBATCH_ERROR=/nowhere/e campaign submit --wait
    same "sees this" "$(campaign logs --job "$(exported run_job --where "path = 'x/2'")")"
    echo 'job: {partition: bacth}' >>s.yaml
    run -3 as_user env SLURM_EXIT_ERROR=0 campaign submit --tag wrong --once
}

@test "from inside a job, the new job's steps get their own memory and CPUs" {
    printf '%s\n' 'cpus_per_rank: 2' 'memory: 100M' 'attempts: 1' 'metrics: {v: v (.*)}' \
        "run: launch bash -c 'echo v \$SLURM_CPUS_PER_TASK \${SLURM_MEM_PER_CPU-none} \${CUDA_VISIBLE_DEVICES-all}'" >s.yaml
    as_user srun --mem-per-cpu=50 --cpus-per-task=1 env CUDA_VISIBLE_DEVICES=3 campaign submit --once
    campaign resume --wait
    same "2 none all" "$(exported v)"
}

@test "from cron, resume finds Slurm, says nothing, and its jobs have the submit's environment" {
    printf '%s\n' 'grid: {i: [1, 2]}' 'job: {max_jobs: 1, runs_per_job: 1}' 'prologue: module load' 'attempts: 1' \
        'run: echo "v $(launch printenv OMP_PLACES) $(command -v campaign)"' 'metrics: {v: v (.*)}' >s.yaml
    as_user bash -c 'module() { :; }; export -f module; OMP_PLACES=cores campaign submit --once'
    wrap sbatch
    cron_finishes() {
        as_user env -i PATH=/usr/bin:/bin "ASAN_OPTIONS=$ASAN_OPTIONS" "$CLUSTER/prefix/bin/campaign" resume --once \
            >>mail 2>&1 || echo "exit status $?" >>mail
        [[ $(sqlite3 s.campaign/results.db "SELECT count(*) FROM runs WHERE state <> 'done'") == 0 || -s mail ]]
    }
    eventually cron_finishes
    cron_finishes
    same "" "$(<mail)"
    same 1 "$(calls_of sbatch)"
    same "cores $CLUSTER/prefix/bin/campaign cores $CLUSTER/prefix/bin/campaign" "$(exported v)"
}

@test "a tag with open jobs is not moved to another Slurm" {
    write_held_spec 1
    campaign submit --once
    cp "$CLUSTER/etc/slurm.conf" other.conf
    run -2 as_user env "SLURM_CONF=$WORK/other.conf" campaign submit --once
    has "$output" "open jobs that were submitted with another SLURM_CONF"
}

@test "status gives the queue's reason in plain words, the expected start, and what max_jobs holds back" {
    printf '%s\n' 'grid: {ranks: [1, 2]}' 'run: "true"' 'job: {options: [--begin=2037-01-02T03:04], max_jobs: 1}' >s.yaml
    campaign submit --once
    run -0 campaign status
    has "$output" $'  the earliest start has not come yet'
    has "$output" "expected to start at 2037-01-02 03:04"
    has "$output" "until fewer than max_jobs (1) are open"
    as_user scontrol hold "$(sql 'SELECT job FROM jobs')"
    has "$(campaign status --json | jq -r '.jobs[0] | .reason + ": " + .explanation')" \
        "JobHeldUser: on hold; 'scontrol release ID'"
}

@test "doctor finds a sound site sound, with no spec, and makes no job" {
    local jobs
    jobs=$(as_user squeue --states=all | wc -l)
    run -0 as_user env SBATCH_WAIT=1 campaign doctor
    has "$output" "ok    scheduler    Slurm 2"
    has "$output" "ok    arrays       up to 1001"
    has "$output" "ok    accounting"
    has "$output" "ok    PMIx"
    has "$output" "ok    request      a job of 1 rank for 11m would be accepted"
    has "$output" "note  variables    SBATCH_WAIT is set"
    has "$output" "note  folder       $WORK/ looks private"
    (($(as_user squeue --states=all | wc -l) <= jobs))
    same "" "$(ls)"
}

@test "doctor names a wrong account, a request that can't run, a quota and a Slurm that doesn't answer" {
    echo 'job: {account: nobodys}' >config
    run -3 as_user env CAMPAIGN_CONFIG=config campaign doctor
    has "$output" "Invalid account"
    printf '%s\n' 'grid: {nodes: [2, 99]}' 'run: "true"' >s.yaml
    as_admin sacctmgr -i modify user tester set MaxSubmitJobs=70
    run campaign doctor
    as_admin sacctmgr -i modify user tester set MaxSubmitJobs=-1
    same 3 "$status"
    has "$output" "ok    request      a job of 2 ranks"
    has "$output" "FAULT request      a job of 99 ranks"
    has "$output" "70 with the account 'testers'"
    echo 'NoSuchKey=1' >broken.conf
    run -3 as_user env "SLURM_CONF=$WORK/broken.conf" campaign doctor
    has "$output" "FAULT scheduler    Slurm does not answer"
}

@test "a job that has used up its steps is replaced, and its runs spend no attempt" {
    printf '%s\n' 'grid: {i: {from: 1, to: 5}}' 'attempts: 1' 'job: {max_jobs: 1}' 'run: launch true' >s.yaml
    with_setting MaxStepCount=3 campaign submit --wait
    runs_are 'done' 5
    has "$(sql 'SELECT cause FROM attempts')" 'its job could launch no more'
}

@test "of a job that a site's wrapper submits twice, one copy does the work" {
    wrap sbatch '$real "$@" >/dev/null; exec $real "$@"'
    write_gated_spec '[1, 2]'
    echo 'job: {max_jobs: 1, poll: 1s}' >>s.yaml
    campaign submit
    eventually grep -qs 'second copy' s.campaign/jobs/1/0.log
    eventually runs_are running 1
    campaign resume --once
    touch go
    campaign resume --wait
    same "1 2" "$(paste -sd ' ' started)"
}
