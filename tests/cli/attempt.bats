#!/usr/bin/env bats
# What surrounds a run: hooks, the monitor, files, slots, the launcher, and provenance.
# shellcheck disable=SC2016

load setup

@test "hooks go around each attempt, with its variables, outside its output and its limit" {
    cat >s.yaml <<'EOF'
vars: {word: hello}
grid: {i: 7}
time: 1s
before: echo "before $i $word $ATTEMPT" | tee -a order; echo 'v 1'; [[ $ATTEMPT == 1 ]] || sleep 1.1
run: echo "run $ATTEMPT" >>order; echo 'v 2'; [[ $ATTEMPT != 1 ]] || sleep 100
after: echo "after $i $ATTEMPT" >>order; echo 'v 3' >&2
metrics: {v: 'v (\d)'}
EOF
    campaign submit --wait
    same "before 7 hello 1,run 1,after 7 1,before 7 hello 2,run 2,after 7 2" "$(paste -sd , order)"
    same "timeout done" "$(sql 'SELECT outcome FROM attempts')"
    same 2 "$(exported v)"
    same 1 "$(sql 'SELECT run_seconds < 1.1 FROM results_s')"
    same "v 2,--- before ---,before 7 hello 2,v 1,--- after ---,v 3" \
        "$(campaign logs "$(exported run_id)" | paste -sd ,)"
}

@test "a failing hook fails the attempt by name, and after still runs" {
    cat >s.yaml <<'EOF'
grid: {fails: [before, run, after]}
attempts: 1
before: '[[ $fails != before ]] || { echo no driver; exit 4; }'
run: echo "run $fails" >>order; [[ $fails != run ]] || exit 5
after: echo "after $fails" >>order; [[ $fails == before ]] || exit 6
EOF
    run -1 campaign submit --wait
    has "$output" "before| no driver"
    same "before: exit status 4 exit status 5 after: exit status 6" "$(sql 'SELECT cause FROM runs' | tr -d '"')"
    same "after before,run run,after run,run after,after after" "$(paste -sd , order)"
}

@test "after runs when its run is cancelled" {
    write_gated_spec 1
    echo 'after: touch tidied' >>s.yaml
    campaign submit
    eventually has_started 1
    campaign cancel
    eventually test -e tidied
}

@test "what before leaves in the background lives until after is done" {
    cat >s.yaml <<'EOF'
before: sleep 1000 & echo $! >server
run: kill -0 "$(cat server)"
after: kill -0 "$(cat server)"
EOF
    campaign submit --wait
    is_gone "$(<server)"
}

@test "a result file counts whether after removes it or writes it" {
    cat >s.yaml <<'EOF'
run: echo 'a 1' >"$RUN_DIR/a"
after: rm "$RUN_DIR/a"; echo 'b 2' >"$RUN_DIR/b"
metrics:
  a: {regex: 'a (\d)', from: $RUN_DIR/a}
  b: {regex: 'b (\d)', from: $RUN_DIR/b}
EOF
    campaign submit --wait
    same 1,2 "$(exported a,b)"
}

@test "a monitor starts after its delay, gets SIGINT at the run's end, and adds to every row" {
    cat >s.yaml <<'EOF'
run: |
  date +%s.%N >run.started
  until [[ -s monitor.started ]]; do sleep 0.05; done
  printf '%s\n' 'size usec' '1 10' '2 20'
parse: table
monitor:
  delay: 1s
  run: |
    trap 'echo "watts 42"; exit' INT
    date +%s.%N >monitor.started
    while :; do sleep 0.05; done
  metrics: {watts: 'watts (\d+)'}
derive: {joules: watts * usec}
EOF
    campaign submit --wait
    same "1,42,420 2,42,840" "$(exported size,watts,joules)"
    same 1 "$(sql "SELECT $(cat monitor.started) - strftime('%s', started) >= 1 FROM attempts")"
    sed -i 's/{watts:/{power:/; s/watts \* usec/power/' s.yaml
    campaign submit --wait
    same "42 42" "$(exported power)"
    same 1 "$(sql 'SELECT count(*) FROM attempts')"
}

@test "a monitor that never starts leaves its cells empty, and one that fails stops the run" {
    cat >s.yaml <<'EOF'
grid: {delay: [1h, 0s]}
attempts: 1
run: '[[ $delay == 1h ]] || sleep 1000'
monitor: {run: no-such-sampler, delay: $delay, metrics: {watts: 'watts (\d+)'}}
EOF
    run -1 campaign submit --wait
    has "$output" "1 failed: monitor: exit status 127"
    has "$output" "no-such-sampler: command not found"
    same "1h," "$(exported delay,watts)"
}

@test "files are filled in for each run, as text, before anything runs" {
    printf '\xef\xbb\xbf#!/bin/sh\r\necho "v {{ n }} {{REPEAT}}"\r\n' >tool.in
    cat >s.yaml <<'EOF'
vars: {label: '$(touch pwned) {{n}}'}
grid: {n: [1, 2]}
let: {twice: n * 2}
ranks: 3
files:
  conf/a.ini: |
    n={{twice}} of {{NP}}
    {{label}}
  tool: {template: tool.in}
before: cat "$RUN_DIR/conf/a.ini" >>seen
run: '"$RUN_DIR/tool"'
metrics: {v: 'v (.*)'}
EOF
    campaign submit --wait
    same 'n=2 of 3,$(touch pwned) {{n}},n=4 of 3,$(touch pwned) {{n}}' "$(paste -sd , seen)"
    same "1 1 2 1" "$(exported v)"
    same "v 2 1" "$(campaign show "$(exported run_id --where 'n = 2')" | sed '1,/^To repeat it/d' | bash)"
    same 'n=4 of 3' "$(sed -n 5p seen)"
    [[ ! -e pwned ]]
    run -2 campaign submit --set label=other
    has "$output" "vars.label of s"
    echo '# more' >>tool.in
    run -2 campaign submit
    has "$output" "files.tool of s"
}

@test "mistakes in hooks, the monitor, files, slots and the launcher show before submission" {
    local lines expected
    while IFS='|' read -r lines expected; do
        printf 'grid: {size: 1}\nrun: "true"\n%b\n' "$lines" >s.yaml
        run -2 campaign plan
        has "$output" "$expected"
    done <<'EOF'
before: if true|s.yaml:3:9: bash can't read this
monitor: {delay: 5s}|'monitor' has no command
monitor: {run: vmstat, delay: 5}|the time '5' is ambiguous
files:\n  a: n={{szie}}|s.yaml:4:8: unknown template name 'szie' (did you mean 'size'?)
files: {../a: x}|no name of a file inside RUN_DIR
files: {/etc/a: x}|no name of a file inside RUN_DIR
files: {a: {template: none.in}}|s.yaml:3:23:
nodes: 2\njob: {slots: 2}|'slots' is for runs on one node
job: {launcher: 'mpirun # two ranks'}|bash can't read this
job: {launch_options: ['-x "a']}|check its quotes
EOF
}

@test "slots run side by side in one job, each with its own output" {
    write_gated_spec '[1, 2, 3, 4, 5, 6, 7]'
    echo 'job: {slots: 3}' >>s.yaml
    echo 'before: echo "$CAMPAIGN_SLOT" >>slots' >>s.yaml
    campaign submit
    eventually runs_are running 3
    eventually has_started 3
    same "1 2 3" "$(sort slots | paste -sd ' ')"
    touch go
    campaign resume --wait
    same "1,1 2,2 3,3 4,4 5,5 6,6 7,7" "$(exported i,v)"
    same 7 "$(wc -l <started)"
    same completed "$(sql 'SELECT state FROM jobs')"
}

@test "cancelling one slot's run leaves the others running" {
    write_gated_spec '[1, 2]'
    echo 'job: {slots: 2}' >>s.yaml
    campaign submit
    eventually has_started 2
    campaign cancel --where 'i = 2'
    has_cancelled_attempt() { [[ $(sql 'SELECT outcome FROM attempts ORDER BY 1') == "cancelled running" ]]; }
    eventually has_cancelled_attempt
    touch go
    eventually runs_are 'done' 1
    same 2 "$(wc -l <started)"
}

@test "idle slots stay for the runs that wait for a need" {
    cat >s.yaml <<'EOF'
job: {slots: 2}
experiments:
  first: {run: 'true'}
  pair:
    needs: first
    grid: {i: [1, 2]}
    run: touch "here$i"; until [[ -e here1 && -e here2 ]]; do sleep 0.05; done
    time: 1m
EOF
    campaign submit --wait
    same 3 "$(sql 'SELECT count(*) FROM attempts')"
}

@test "launch takes further options, as words that are never code, or another launcher" {
    write_script ~/bin/mpirun 'printf "[%s]" "$@"'
    cat >s.yaml <<'EOF'
vars: {bind: core, fabric: 'a;b'}
ranks: 2
run: launch prog 'x y'
metrics: {call: '(\[.*)'}
job: {launch_options: [--bind-to $bind, "-x 'A=$(touch pwned) b'"]}
experiments:
  plain: {}
  own: {job: {launcher: mpirun -f "$fabric" -np $NP}}
  placed: {job: {launcher: 'mpirun "$@" last', launch_options: []}}
EOF
    campaign submit --wait
    same '[-n][2][--bind-to][core][-x][A=$(touch pwned) b][prog][x y]' "$(exported call -e plain)"
    same '[-f][a;b][-np][2][--bind-to][core][-x][A=$(touch pwned) b][prog][x y]' "$(exported call -e own)"
    same '[prog][x y][last]' "$(exported call -e placed)"
    same "$(exported call -e own)" "$(campaign show "$(exported run_id -e own)" | sed '1,/^To repeat it/d' | bash)"
    [[ ! -e pwned ]]
    run -2 campaign submit --set bind=socket
    has "$output" "launch_options of plain"
}

@test "show tells what a job ran on and what an attempt used, but keeps no secret" {
    cat >s.yaml <<'EOF'
prologue: |
  export LOADEDMODULES=gcc/12:openmpi/4.1$'\xff'
  echo "loaded by $((6 * 7))"
run: |
  dd if=/dev/zero of=/dev/null bs=200M count=1 status=none
  ulimit -S -t 1
  sh -c 'trap exit XCPU; while :; do :; done'
EOF
    API_TOKEN=hunter2 campaign submit --wait
    run -0 campaign show "$(exported run_id)"
    has "$output" "hosts: $HOSTNAME"
    has "$output" "kernel: $(uname -srm)"
    has "$output" "MPI: $(mpirun --version | head -n 1)"
    has "$output" "modules: gcc/12 openmpi/4.1?"
    has "$output" "| loaded by 42"
    has "$output" "| exec $(echo "$PWD"/s.campaign/programs/*/campaign-worker)"
    has "$output" "$(sql "SELECT printf('CPU time %.3f s', cpu_seconds) FROM attempts" | tr -d '"')"
    grep -qF ": $(sql 'SELECT cpu FROM jobs' | tr -d '"')" <(tr -s ' ' </proc/cpuinfo)
    same 1,1 "$(sql 'SELECT cpu_seconds BETWEEN 0.3 AND seconds + 0.1, peak_kib / 1024 BETWEEN 200 AND 400 FROM attempts')"
    run -1 grep -r hunter2 s.campaign
}
