#!/usr/bin/env bats
# What a job asks of a shared file system, and what its runs inherit.
# shellcheck disable=SC2016

load setup
load ../node_calls

ignore_leaks

has_trace_ended() {
    grep -q ' total$' trace
}

@test "a plain run costs the shared file system one look-up, and RUN_DIR a few more" {
    cat >s.yaml <<EOF
grid: {i: {from: 1, to: 20}}
$(tracing_prologue)
experiments:
  plain: {run: ':'}
  furnished: {run: ':', files: {input: text}}
EOF
    campaign submit --wait
    eventually has_trace_ended
    # The processes that enter the folder are the runs.
    calls_here trace | awk '$2 ~ /^chdir/ { is_run[$1] = 1 } is_run[$1] { calls[$1]++ }
        END { for (run in calls) print calls[run] }' | sort -n >calls
    same 40 "$(wc -l <calls)"
    same 20 "$(grep -cx 1 calls)"
    (($(tail -n 1 calls) <= 7))
    same 1 "$(grep -c 'sync(.*\.err>' trace)"
}

@test "a job that starts late looks at few of the claims before it" {
    printf '#!/bin/sh\n' >"$HOME/bin/mpirun"
    chmod +x "$HOME/bin/mpirun"
    printf '%s\n' 'grid: {i: {from: 1, to: 60}}' 'run: echo "$i" >>started' 'job: {runs_per_job: 1}' >s.yaml
    campaign submit -j 60 --wait
    start_late_job trace s.campaign
    same "$(seq 60)" "$(sort -n started)"
    has "$(cat trace)" /61.block
    (($(grep -c 'access.*\.claim' trace) <= 30))
}

@test "a run's own variables replace the job's, and it inherits no ignored signal" {
    mkdir real
    ln -s real link
    cd link
    cat >s.yaml <<'EOF'
prologue: export word=job words=kept RUN_ID=job; trap '' PIPE HUP
env: {word: run}
run: |
  tr '\0' '\n' </proc/$$/environ | grep -E '^(words?|RUN_ID)=' | LC_ALL=C sort >variables
  printenv PWD >folder
  trap -p >traps
EOF
    campaign submit --wait
    same "RUN_ID=$(exported run_id) word=run words=kept" "$(paste -sd ' ' variables)"
    same "$(pwd -P)" "$(cat folder)"
    same "" "$(cat traps)"
}
