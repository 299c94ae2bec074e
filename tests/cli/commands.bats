#!/usr/bin/env bats
# The command line: help, finding the campaign, and the commands that only look.
# shellcheck disable=SC2016,SC2154  # specs hold $names; `run` sets $stderr

load setup

# One run that is done, and two that fail twice for the same cause.
mixed() {
    spec 'grid: {n: [1, 2, 3]}' 'attempts: 2' 'prologue: echo from the prologue' \
        'run: echo "out $n.$ATTEMPT"; echo "err $n.$ATTEMPT" >&2; ((n == 1)) || exit 7'
    run -1 --separate-stderr campaign submit --wait
    same '' "$output"
}

id_of() {
    sql "SELECT run_id FROM runs WHERE parameters = '{\"n\":\"$1\"}'"
}

@test "init writes a starter that runs, and overwrites nothing" {
    campaign init
    campaign submit --wait
    same '100 100 200 200 400 400' "$(exported result --where "mode = 'read'")"
    echo mine >starter.yaml
    run -2 campaign init
    has "$output" 'starter.yaml is already there'
    same mine "$(<starter.yaml)"
}

@test "init names the bundled campaigns, and writes one" {
    has "$(campaign init --list)" 'load     Communication'
    run -2 campaign init laod
    has "$output" "did you mean 'load'?"
    run -2 campaign init load --template slurm
    same '' "$(ls)"
    campaign init load
    has "$(campaign plan load.yaml --profile quick)" 'Tag quick: 8 runs, 8 new, 0 done.'
}

@test "every command has help with examples" {
    local command commands
    commands=$(command_names | xargs)
    has "$commands" 'init plan submit'
    for command in $commands; do
        run -0 --separate-stderr campaign "$command" --help
        has "${output#*Examples:}" "campaign $command"
        has "$output" Examples:
        same '' "$stderr"
    done
    same "$output" "$(campaign help "$command")"
}

@test "--version prints the version, and no command or a wrong one exits with 2" {
    [[ $(campaign --version) =~ ^campaign\ [0-9]+\.[0-9]+\.[0-9]+$ ]]
    run -2 --separate-stderr campaign
    same '' "$output"
    has "$stderr" 'Usage: campaign COMMAND'
    run -2 campaign sumbit
    same "campaign: unknown command 'sumbit' (did you mean 'submit'?)" "$output"
    run -2 campaign show
    has "$output" 'too few arguments; write: campaign show [SPEC] RUN'
}

@test "SPEC may be left out only where the folder holds one" {
    run -2 campaign plan
    has "$output" "run 'campaign init'"
    echo '{"run": "true"}' | tee a.json >b.json
    run -2 campaign plan
    has "$output" 'name one of a.json, b.json'
    spec 'run: "true"'
    has "$(campaign plan --list)" $'\ns,1,'
    cp s.yaml t.yml
    run -2 campaign plan
    has "$output" 'name one of s.yaml, t.yml'
    has "$(campaign plan t --list)" $'\nt,1,'
}

@test "the other commands find the state folder, and need no spec" {
    spec 'run: "true"'
    run -2 campaign status
    has "$output" "start with 'campaign submit'"
    cp s.yaml t.yaml
    campaign submit s.yaml --wait
    same s "$(exported experiment)"
    campaign submit t.yaml --wait
    run -2 campaign export
    has "$output" 'name one of s.campaign, t.campaign'
    rm s.yaml t.yaml
    cd ..
    for name in work/t.yaml work/t work/t.campaign/; do
        same t "$(exported experiment $name)"
    done
}

@test "--dir puts the state elsewhere, whatever the path holds" {
    local folder="$HOME/it's a/\$tate"
    spec 'grid: {n: 4}' 'run: "true"'
    campaign submit --wait --dir "$folder"
    same s.yaml "$(ls -A)"
    same 4 "$(exported n --dir "$folder")"
    run -2 campaign export s.yaml
    has "$output" 'there is no campaign in'
    run -3 campaign submit --dir s.yaml/state
    has "$output" "can't make"
}

@test "plan counts runs, jobs and node-hours, and writes nothing" {
    spec 'grid: {n: [1, 2, 3]}' 'nodes: 2' 'time: 29m' 'run: "true"'
    run -0 campaign plan --scheduler slurm
    has "$output" 'Tag default: 3 runs, 3 new, 0 done.'
    has "$output" '3 slurm jobs of up to 30m and 3.00 node-hours at most'
    printf '%s\n' 'run: "true"' 'experiments: {long: {time: 50m}, short: {time: 5m, repeats: 110}}' >mixed.yaml
    has "$(campaign plan mixed.yaml --scheduler slurm -j 1)" '11 slurm jobs of up to 1h'
    rm mixed.yaml
    local listed before
    listed=$(campaign plan --list)
    same s.yaml "$(ls -A)"
    campaign submit --wait
    same "$listed" "$(campaign export | cut -d, -f1-4)"
    before=$(find . -printf '%p %s %T@\n')
    has "$(campaign plan --set 'n=[1,9]')" '2 runs, 1 new, 1 done'
    has "$(campaign plan)" 'Nothing to submit.'
    same "$before" "$(find . -printf '%p %s %T@\n')"
}

@test "status counts runs, shows the last lines once a cause, and says what to do next" {
    mixed
    run -0 --separate-stderr campaign status
    same 'Tag default: 1 done, 2 failed' "${lines[0]}"
    same 'experiment total waiting queued running done failed blocked cancelled s 3 0 0 0 1 2 0 0' \
        "$(xargs <<<"${lines[*]:1:2}")"
    same 1 "$(grep -c '^2 failed: .*7' <<<"$output")"
    same 1 "$(grep -c 'stderr| err [23].2' <<<"$output")"
    has "$output" 'Next: campaign logs --failed'
    lacks "$output" $'\033'
    has "$(campaign status --where 'n = 1')" 'Next: campaign export'
    same '[true,{"blocked":0,"cancelled":0,"done":1,"failed":2,"queued":0,"running":0,"total":3,"waiting":0},2]' \
        "$(campaign status --json | jq -cS '[.finished, .runs, .failures[].runs]')"
    run -2 campaign status --tag defualt
    has "$output" "did you mean 'default'?"
}

@test "logs prints a run, an attempt, the failed runs or a job" {
    mixed
    local id
    id=$(id_of 2)
    same $'out 2.2\nerr 2.2' "$(campaign logs "${id:0:8}")"
    same $'out 2.1\nerr 2.1' "$(campaign logs s.yaml "$id" --attempt 1)"
    same 'out 2.2 out 3.2' "$(campaign logs --failed | grep ^out | paste -sd ' ')"
    same 'out 1.1 out 3.2' "$(campaign logs s.yaml --where 'n <> 2' | grep ^out | paste -sd ' ')"
    has "$(campaign logs --job "$(exported run_job)")" 'from the prologue'
    run -2 campaign logs "$id" --attempt 3
    has "$output" 'no attempt 3'
    run -2 campaign logs --job nothing
    has "$output" "no job 'nothing'"
    run -2 campaign logs "$id" --failed
    has "$output" 'not both'
}

@test "logs shows a run while it runs" {
    mkfifo gate
    spec 'run: echo so far; read -r <gate'
    campaign submit
    has_spoken() {
        campaign logs | grep -qx 'so far'
    }
    eventually has_spoken
    runs_are running 1
    echo >gate
    eventually is_finished
}

@test "show describes a run, by its id or a unique start of it" {
    mixed
    local id
    id=$(id_of 2)
    run -0 campaign show "${id:0:8}"
    has "${lines[0]}" "Run $id: failed"
    has "$output" $'Parameters\n  n: 2\n'
    has "$output" 'prologue: echo from the prologue'
    same 2 "$(grep -c "in job .* on $(exported run_hosts)" <<<"$output")"
    run -2 campaign show 0
    has "$output" "no run id begins with '0'"
    run -2 campaign show ''
    has "$output" 'several run ids'
}

@test "the block that show prints repeats the run by hand" {
    cat >s.yaml <<'EOF'
vars: {word: "it's $$(x)"}
grid: {n: 'a b'}
env: {E: e-$n}
ranks: 2
prologue: |
  export P=p-$n
  keep() { cat >"$RUN_DIR/kept"; cat "$RUN_DIR/kept" "$HOSTFILE"; }
run: |
  keep <<END >seen
    $n $word $E $P $NP $NODES $REPEAT $RUN_ID $PWD [$(cat)]
  END
EOF
    campaign submit --wait
    mv seen expected
    has "$(<expected)" "  a b it's \$(x) e-a b p-a b 2 1 1"
    campaign show "$(exported run_id)" | sed '1,/^To repeat it by hand/d' >~/by-hand
    (cd / && TMPDIR=$HOME bash ~/by-hand <<<typed)
    same "$(<expected)" "$(<seen)"
}

@test "output that can't be written exits with 3" {
    spec 'run: echo hello'
    campaign submit --wait
    local command
    for command in export status logs 'plan --list' --version 'export --help' 'export -o /dev/full'; do
        run -3 bash -c "campaign $command >/dev/full"
        has "$output" "can't write"
    done
}
