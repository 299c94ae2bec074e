#!/usr/bin/env bats
# Retries by cause, halting, and what is left of a run that was stopped.
# shellcheck disable=SC2016

load setup

has_no_process() {
    local pid
    while read -r pid; do
        is_gone "$pid" || return 1
    done <pids
}

# The run leaves a process in its group, one in a session of its own, and one that ignores SIGTERM.
write_straying_spec() {
    cat >s.yaml <<'EOF'
attempts: 1
run: |
  [[ ! -e pids ]] || exit 0
  sleep 1000 & echo $! >new
  setsid -w sh -c 'sleep 1000 & echo $! >>new'
  setsid -w sh -c 'trap "" TERM; sleep 1000 & echo $! >>new'
  mv new pids
  echo $PPID >worker
  sleep 1000
EOF
}

@test "a time-out takes the next entry of time, each once, and other failures do not" {
    cat >s.yaml <<'EOF'
vars: {limits: [1s, 2s, 1m]}
grid: {kind: [slow, flaky]}
time: $limits
attempts: 2
run: if [[ $kind == slow ]]; then ((ATTEMPT == 3)) || sleep 100; else ((ATTEMPT == 2)); fi
EOF
    campaign submit --wait
    same '"timed out after 1s" "exit status 1" "timed out after 2s"' \
        "$(sql "SELECT '''' || cause || '''' FROM attempts WHERE cause NOTNULL ORDER BY attempt, cause DESC" | tr "'" '"')"
    run -0 campaign submit --wait
    has "$output" "nothing new"
}

@test "a run that outlasts every entry fails, and stays failed at the next submit" {
    printf '%s\n' 'time: [1s, 2s]' 'attempts: 1' 'run: sleep 100' >s.yaml
    run -1 campaign submit --wait
    has "$output" "1 failed: timed out after 2s"
    run -1 campaign submit --wait
    same 2 "$(sql 'SELECT count(*) FROM attempts')"
}

@test "lists of time and memory must rise, and fit the job" {
    local lines expected
    while IFS='|' read -r lines expected; do
        printf 'run: "true"\n%b\n' "$lines" >s.yaml
        run -2 campaign plan --scheduler slurm
        has "$output" "$expected"
    done <<'EOF'
time: [10m, 5m]|s.yaml:2:13: each entry of 'time' is for a run that needs more
time: [10m, 30]|s.yaml:2:13: the time '30' is ambiguous
time: []|empty list
time: [1m, none]|slurm needs a time limit
time: [10m, 2h]\njob: {time: 1h}|longer than the 'time' under 'job'
memory: [4G, 4096M]|rising order
memory: [4G, 8]|s.yaml:2:14: 'memory' is a size with a unit
EOF
}

@test "an experiment whose first ten runs all fail halts, and the others go on" {
    cat >s.yaml <<'EOF'
experiments:
  broken: {grid: {i: {from: 1, to: 14}}, run: 'exit 7'}
  fine: {run: 'true'}
EOF
    run -1 campaign submit --wait
    has "$output" "4 blocked: halted, as 10 runs failed and none passed on $HOSTNAME: exit status 7"
    has "$output" "1 done, 10 failed, 4 blocked"
    run -1 campaign resume --keep-going --wait
    runs_are failed 14
    run -1 campaign submit --tag all --keep-going --wait
    runs_are failed 14
    same 1 "$(sql "SELECT count(*) FROM jobs WHERE tag = 'all'")"
}

@test "failures after a pass halt nothing" {
    printf '%s\n' 'grid: {i: {from: 1, to: 14}}' 'attempts: 1' 'run: ((i == 9))' >s.yaml
    run -1 campaign submit --wait
    runs_are failed 13
}

@test "a regex that finds nothing halts the runs still to come, and mending it wastes none" {
    cat >s.yaml <<'EOF'
grid: {i: {from: 1, to: 14}}
attempts: 1
run: until ((i <= 10)) || [[ -e go ]]; do sleep 0.05; done; echo "$i" >>ended; echo "v $i"
metrics: {v: 'w (\d+)'}
EOF
    campaign submit
    eventually status_has "halted, as 10 runs failed"
    touch go
    eventually is_finished
    sed -i 's/w (/v (/' s.yaml
    campaign submit --wait
    same "$(seq -s ' ' 14)" "$(exported v)"
    same 1 "$(grep -cx 10 ended)"
}

@test "nothing is left of a run that timed out, even outside its process group" {
    write_straying_spec
    echo 'time: 2s' >>s.yaml
    run -1 campaign submit --wait
    has_no_process
}

@test "nothing is left of a run that was cancelled" {
    write_straying_spec
    campaign submit
    eventually test -s worker
    campaign cancel
    eventually has_no_process
}

@test "nothing is left of a run whose worker was killed, by the time it goes again" {
    write_straying_spec
    campaign submit
    eventually test -s worker
    kill -KILL "$(cat worker)"
    campaign resume --wait
    has_no_process
    same "interrupted done" "$(sql 'SELECT outcome FROM attempts')"
}
