#!/usr/bin/env bats
# What must hold on every back end. See driver.bash.

# The specs' scripts are expanded where they run.
# shellcheck disable=SC2016

load setup
load ../backends/driver

@test "the back end is detected, and its jobs do each run once" {
    job_spec 'max_jobs: 2, runs_per_job: 2' 'grid: {i: [1, 2, 3, 4]}' 'prologue: echo "in the prologue"' \
        'run: echo "$i" | tee -a started' 'metrics: {v: (\d+)}'
    campaign submit --once
    same 2 "$(sql 'SELECT count(DISTINCT job) FROM jobs')"
    campaign resume --wait
    same "1 2 3 4" "$(exported v)"
    same "1 2 3 4" "$(sort started | xargs)"
    same "$BACKEND" "$(sql 'SELECT DISTINCT scheduler FROM jobs')"
    has "$(campaign logs --job "$(sql 'SELECT job FROM attempts LIMIT 1')")" "in the prologue"
}

@test "a run has the submit's variables, functions and umask, and the spec's folder" {
    local text=$'a b\n\'"$(touch ran),=:\\'
    mkdir "it's a folder"
    job_spec '' 'run: printf "%s|" "$TEXT" "$MY_TOKEN" "$(greet)" "$(umask)" "${PWD##*/}" "$NODES" >../seen'
    mv s.yaml "it's a folder"
    as_user env TEXT="$text" MY_TOKEN=hunter2 'BASH_FUNC_greet%%=() { echo hello; }' \
        bash -c 'umask 027 && exec campaign submit "$0" --dir state --wait' "it's a folder/s.yaml"
    same "$text|hunter2|hello|0027|it's a folder|1|" "$(<seen)"
    run -1 grep -r hunter2 state
}

@test "launch starts the ranks, which get the run's variables" {
    job_spec '' 'grid: {word: hello}' 'nodes: 1' 'ranks: 2' "run: launch sh -c 'echo \"\$word\" >>ranks'"
    campaign submit --wait
    same "hello hello" "$(xargs <ranks)"
}

@test "a command that sshd starts gives its runs the batch script's functions" {
    job_spec '' 'run: type -t launch >seen'
    as_user env SSH_CLIENT='::1 1 22' SHLVL=0 campaign submit --wait
    same function "$(<seen)"
}

@test "cancel ends the job, and submit takes its runs up again" {
    gated_spec '[1, 2]'
    campaign submit
    eventually has_started 1
    local job
    job=$(last_job)
    campaign cancel
    eventually job_is_gone "$job"
    runs_are cancelled 2
    touch go
    campaign submit --wait
    same "1 2" "$(exported v)"
}

@test "a job that another ends is replaced, and its run goes again at no cost" {
    gated_spec '[1]'
    echo 'attempts: 1' >>s.yaml
    campaign submit
    eventually has_started 1
    end_job "$(last_job)"
    eventually has_started 2
    touch go
    campaign resume --wait
    same "interrupted done" "$(sql 'SELECT outcome FROM attempts ORDER BY attempt')"
    same "failed completed" "$(sql 'SELECT state FROM jobs ORDER BY state DESC')"
}

@test "a prologue that fails blocks the runs with its own words" {
    job_spec 'max_jobs: 1' 'prologue: echo "no such module" >&2; false' 'run: touch ran'
    run -3 campaign submit --wait
    has "$output" "no such module"
    runs_are blocked 1
    [[ ! -e ran ]]
}

@test "doctor finds no fault, and makes no job" {
    job_spec '' 'run: touch ran'
    run -0 campaign doctor s.yaml
    has "${output,,}" "scheduler    $BACKEND"
    same s.yaml "$(ls)"
    [[ -z $(compgen -G ~/queue/jobs/'*') ]]
}
