#!/usr/bin/env bats
# What `status` makes of the tallies, and how little it reads of a large store.

load setup

ignore_leaks

# cancelled_runs COUNT: a store in which nothing is left to do.
cancelled_runs() {
    printf '%s\n' "grid: {i: {from: 1, to: $1}}" 'run: sleep 600' >s.yaml
    campaign submit --once -j 1
    campaign cancel
    run -1 campaign resume --wait
}

# traced_status ARGUMENT...: leaves its output in `shown`, and prints its calls on results.db.
traced_status() {
    strace -o trace -P "$PWD/s.campaign/results.db" campaign status "$@" >shown
    cat trace
}

@test "status reads a few pages of a large store, and copies it only to go through its runs" {
    cancelled_runs 5000
    run -0 traced_status
    has "$(cat shown)" "Tag default: 5000 cancelled"
    lacks "$output" sendfile
    local pages
    pages=$(grep -c '^pread64(.*, 4096, ' trace)
    ((pages > 10 && pages < 60 && $(stat -c %s s.campaign/results.db) > 200 * 4096))

    # Wide runs make as many pages as 50,000 would.
    sqlite3 s.campaign/results.db "UPDATE run SET parameters = parameters || printf('%1000s', '')"
    run -0 traced_status --where 'i > 4000'
    has "$(cat shown)" "Tag default: 1000 cancelled"
    has "$output" sendfile
}

@test "status names the experiments that are still waited for, and tells the time left by its own tag" {
    cat >s.yaml <<'EOF'
experiments:
  quick: {run: "true"}
  slow: {needs: quick, grid: {i: [1, 2]}, run: "until [[ -e go ]]; do sleep 0.05; done"}
  use: {needs: [quick, slow], run: "true"}
EOF
    campaign submit --tag other -e quick --wait
    campaign submit -j 1
    eventually runs_are 'done' 1
    eventually runs_are running 1
    sqlite3 -cmd '.timeout 60000' s.campaign/results.db 'UPDATE attempt SET seconds = 1000 / id'
    same '[["1 run of use waiting for slow"],1500]' "$(campaign status --json | jq -c '[.notes, .seconds_left]')"
}
