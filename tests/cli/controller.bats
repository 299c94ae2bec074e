#!/usr/bin/env bats
# Retries, time-outs, cancelling, and the controller's ways of running, without a scheduler.

# The specs' scripts are expanded by their runs.
# shellcheck disable=SC2016

load setup

controller_pid() {
    campaign status | sed -n 's/.*(process \([0-9]*\) on.*/\1/p'
}

@test "a run that fails once is retried and done" {
    echo 'run: ((ATTEMPT > 1))' >s.yaml
    campaign submit --wait
    same 2 "$(exported run_attempts)"
    same "1,failed,1 2,done,0" "$(sql 'SELECT attempt, outcome, exit_status FROM attempts')"
}

@test "a run that always fails ends failed after 3 attempts, and its last lines show once per cause" {
    printf '%s\n' 'grid: {i: [1, 2, 3]}' 'run: echo "broken $i" >&2; exit $((7 + i / 3))' >s.yaml
    run -1 campaign submit --wait
    same "failed,3 failed,3 failed,3" "$(sql 'SELECT state, attempts FROM runs')"
    run -0 campaign status
    has "$output" "2 failed: exit status 7"
    has "$output" "1 failed: exit status 8"
    same 2 "$(grep -c 'stderr| broken' <<<"$output")"
}

@test "retry gives failed runs fresh attempts, and --redo replaces done ones" {
    printf '%s\n' 'grid: {i: [1, 2]}' 'attempts: 1' 'run: ((i == 1)) || test -e mended' >s.yaml
    run -1 campaign submit --wait
    touch mended
    campaign retry --wait
    same "1,1 2,2" "$(exported i,run_attempts)"
    campaign retry --redo --where 'i = 1' --wait
    same "1,2 2,2" "$(exported i,run_attempts)"
    same "1,replaced 1,done 2,done" "$(exported i,run_state --all)"
}

@test "a table with a split last line stores no row from that attempt" {
    cat >s.yaml <<'EOF'
run: |
  printf 'a\tb\n%d\t2\n' "$ATTEMPT"
  if ((ATTEMPT == 1)); then printf '3\n\t4\n'; else printf '3\t4\n'; fi
parse: table
EOF
    campaign submit --wait
    same "2,2 3,4" "$(exported a,b --all --failed)"
    same "unreadable done" "$(sql 'SELECT outcome FROM attempts')"
}

@test "a run past its time is stopped with all of its processes" {
    printf '%s\n' 'time: 1s' 'attempts: 1' 'run: sleep 600 & echo $! >child; wait' >s.yaml
    run -1 campaign submit --wait
    has "$output" "timed out after 1s"
    is_gone "$(cat child)"
}

@test "a run that ignores SIGTERM is killed, and the template's stop_steps is called" {
    printf '%s\n' 'time: 1s' 'attempts: 1' 'prologue: stop_steps() { touch stopped; }' \
        "run: trap '' TERM; sleep 600 & echo \$! >child; wait" >s.yaml
    run -1 campaign submit --wait
    is_gone "$(cat child)"
    [[ -e stopped ]]
}

@test "an attempt ends when its shell exits, whatever that leaves in the background" {
    printf '%s\n' 'run: sleep 600 & echo $! >child' >s.yaml
    campaign submit --wait
    is_gone "$(cat child)"
}

@test "a run that reopens its output damages no other run's" {
    printf '%s\n' 'grid: {i: [1, 2]}' 'run: echo "v $i" >/dev/stdout' 'metrics: {v: v (.)}' >s.yaml
    campaign submit --wait
    same "v 1" "$(campaign logs --where 'i = 1' | tail -n 1)"
}

@test "runs have the prologue's variables and functions, and no standard input" {
    cat >s.yaml <<'EOF'
prologue: |
  export FROM_PROLOGUE=7
  twice() { echo $(($1 * 2)); }
run: echo "v $(twice "$FROM_PROLOGUE")$(cat)"
metrics: {v: v (.*)}
EOF
    campaign submit --wait <<<"typed"
    same 14 "$(exported v)"
}

@test "a prologue that fails stops its runs after three jobs, in the shell's words" {
    printf '%s\n' 'prologue: no-such-module load' 'run: touch ran' >s.yaml
    run -3 campaign submit --wait
    has "$output" "no-such-module: command not found"
    has "$output" "ended with status 127"
    same "blocked 3" "$(sql 'SELECT state FROM runs UNION ALL SELECT count(*) FROM jobs')"
    [[ ! -e ran ]]
    printf '%s\n' 'run: touch ran' >s.yaml
    campaign submit --wait
    [[ -e ran ]]
}

@test "plain submit returns while runs go on, and logs shows a running one" {
    write_gated_spec '[1, 2]'
    campaign submit
    eventually runs_are running 1
    eventually has_started 1
    has "$(campaign status)" "carries on by itself"
    eventually bash -c 'campaign logs | grep -q "waiting 1"'
    touch go
    eventually has_no_controller s.campaign
    same "1 2" "$(exported v)"
}

@test "--once leaves no controller, and further passes finish the campaign" {
    write_gated_spec '[1, 2, 3]'
    echo 'job: {runs_per_job: 1}' >>s.yaml
    touch go
    campaign submit --once
    eventually runs_are 'done' 1
    has "$(campaign status)" "campaign resume"
    same 1 "$(sql 'SELECT count(*) FROM jobs')"
    pass_and_look() { campaign resume --once && is_finished; }
    eventually pass_and_look
    same "1 2 3" "$(exported v)"
    same 3 "$(sql 'SELECT count(*) FROM jobs')"
}

@test "after the controller is killed, resume finishes and repeats nothing" {
    write_gated_spec '[1, 2, 3, 4]'
    campaign submit -j 2
    eventually has_started 2
    kill -KILL "$(controller_pid)"
    touch go
    campaign resume --wait
    same "1 2 3 4" "$(sort started | paste -sd ' ')"
    same "1 2 3 4" "$(exported v)"
}

@test "several controllers at once run each run once" {
    write_gated_spec '{from: 1, to: 40}'
    echo 'job: {runs_per_job: 3}' >>s.yaml
    touch go
    local pids=()
    for _ in 1 2 3; do
        campaign submit -j 3 --wait &
        pids+=($!)
    done
    for pid in "${pids[@]}"; do wait "$pid"; done
    same "$(seq 40)" "$(sort -n started)"
}

@test "the run of a worker that is killed goes again, and spends no attempt" {
    write_gated_spec '[1, 2]'
    echo 'attempts: 1' >>s.yaml
    campaign submit
    eventually has_started 1
    kill -KILL "$(sql 'SELECT job FROM jobs')"
    eventually has_started 2
    touch go
    eventually is_finished
    same "1 2" "$(exported v)"
    same "interrupted done done" "$(sql 'SELECT outcome FROM attempts ORDER BY outcome DESC')"
}

@test "a run that keeps killing its job fails in the end" {
    printf '%s\n' 'job: {poll: 1s}' 'run: kill -TERM $PPID; sleep 600' >s.yaml
    run -1 campaign submit --wait
    has "$output" "its job ended while it ran, 4 times"
}

@test "cancel stops the selected run and leaves the others to their job" {
    write_gated_spec '[1, 2, 3, 4]'
    campaign submit
    eventually runs_are running 1
    campaign cancel --where 'i in (1, 3)'
    eventually has_started 2
    touch go
    eventually is_finished
    same "2 4" "$(exported v)"
    same "1 2 4" "$(paste -sd ' ' started)"
    same 1 "$(sql 'SELECT count(*) FROM jobs')"
    campaign submit --wait
    same "1 2 3 4" "$(exported v)"
}

@test "cancelling everything ends the job" {
    write_gated_spec '[1, 2]'
    campaign submit
    eventually has_started 1
    campaign cancel
    eventually is_gone "$(sql 'SELECT job FROM jobs')"
    runs_are cancelled 2
    same 1 "$(cat started)"
    eventually has_no_controller s.campaign
    same 0 "$(sql "SELECT count(*) FROM attempts WHERE outcome = 'interrupted'")"
}

@test "an edit while runs are unfinished gives them all the new spec" {
    write_gated_spec '[1, 2, 3]'
    campaign submit
    eventually runs_are running 1
    printf '%s\n' 'grid: {i: [1, 2, 3]}' 'run: echo "v $((i * 10))"' 'metrics: {v: v (\d+)}' >s.yaml
    run -0 campaign submit --wait
    has "$output" "the new spec holds for 3 unfinished runs"
    same "10 20 30" "$(exported v --all)"
}

@test "--wait draws a bar on a terminal, and Ctrl-C leaves the work going" {
    write_gated_spec '[1, 2]'
    mkfifo keys
    script -qefc 'exec env --default-signal=INT campaign submit --wait' screen <keys >/dev/null &
    local terminal=$! status=0
    exec 8>keys
    eventually grep -qs '] 0/2  1 running' screen
    printf '\003' >&8
    wait "$terminal" || status=$?
    same 130 "$status"
    has "$(cat screen)" "the jobs go on"
    has "$(campaign status)" "carries on by itself"
    touch go
    eventually runs_are 'done' 2
}

@test "a controller that is killed again and again loses nothing and repeats nothing" {
    write_gated_spec '{from: 1, to: 120}'
    # Unreadable at first for some, so that the controller has work of its own to redo.
    sed -i 's/  echo "v: /  ((i % 7 == 0 \&\& ATTEMPT == 1)) || echo "v: /' s.yaml
    echo 'job: {runs_per_job: 4}' >>s.yaml
    touch go
    campaign submit -j 3 --once
    RANDOM=1
    for _ in {1..40}; do
        timeout --foreground -s KILL "0.0$((RANDOM % 90 + 10))" campaign resume --wait || true
    done
    campaign resume --wait
    same "$(seq -s ' ' 120)" "$(exported v)"
    same "$({ seq 120 && seq 7 7 120; } | sort -n)" "$(sort -n started)"
}

@test "a scheduler that is missing is an error, and nothing runs here instead" {
    echo 'run: touch ran' >s.yaml
    run -3 campaign submit --scheduler slurm
    has "$output" "sbatch is not on PATH"
    same s.yaml "$(ls)"
}

@test "a lost store is never replaced by an empty one" {
    echo 'run: "true"' >s.yaml
    campaign submit --wait
    rm s.campaign/results.db
    run -3 campaign submit
    has "$output" "results.db is missing"
}
