#!/usr/bin/env bats
# Submitting again does only what is new.
# shellcheck disable=SC2016  # specs hold $names

load setup

# usual_spec [LINE...]: a usual spec, in which each line replaces the one of its key.
usual_spec() {
    printf '%s\n' "$@" 'grid: {n: [1, 2]}' 'vars: {k: 10, unused: 0}' "metrics: {a: 'a=(\\d+)'}" \
        'run: echo $n >>ran; echo "a=$((n * k)) b=$((n + k))"' | awk -F: '!seen[$1]++' >s.yaml
}

# The values of n that have run since the last call.
ran() {
    touch ran
    paste -sd ' ' ran
    rm ran
}

# first [LINE...]: runs the usual spec, with those lines, to a good end.
first() {
    usual_spec "$@"
    campaign submit --wait
    rm ran
}

jobs_so_far() {
    sql 'SELECT count(*) FROM jobs'
}

@test "an unchanged spec runs nothing, and a longer axis or more repeats only what is new" {
    first
    local before
    before=$(campaign export)
    run -0 campaign submit --wait
    has "$output" 'nothing new to run'
    same "$before" "$(campaign export)"
    same 1 "$(jobs_so_far)"
    usual_spec 'grid: {n: [1, 5, 2]}'
    has "$(campaign plan)" '3 runs, 1 new, 2 done'
    campaign submit --wait
    same 5 "$(ran)"
    usual_spec 'grid: {n: [1, 5, 2]}' 'repeats: 2'
    campaign submit --wait
    same '1 5 2' "$(ran)"
    same '1,1 1,2 5,1 5,2 2,1 2,2' "$(exported n,repeat)"
}

@test "what doesn't decide a result may change freely" {
    first 'grid: {n: [1, 2], m: 0}'
    usual_spec 'grid: {m: 0, n: [2, 1]}' 'vars: {k: 10, unused: 1}' 'description: new' 'time: 5m' 'attempts: 9' \
        'order: shuffled' 'job: {max_jobs: 2, account: other}'
    campaign submit --wait
    same '' "$(ran)"
    same 'experiment,m,n s,0,2 s,0,1' "$(campaign export | cut -d, -f1-3 | paste -sd ' ')"
}

@test "changed metrics, derive and parse read the stored output again, with no job" {
    first
    usual_spec "metrics: {b: 'b=(\\d+)'}" 'derive: {c: b + unused}'
    run -0 campaign submit --wait
    has "$output" 'read the stored output of 2 runs again'
    same ',11,11 ,12,12' "$(exported a,b,c)"
    campaign submit --wait --set unused=100
    same '111 112' "$(sql 'SELECT c FROM results_s')"
    usual_spec 'metrics: {}' "parse: {regex: '(?<key>\\w)=(?<value>\\d+)'}"
    campaign submit --wait
    same 'a,10 b,11 a,20 b,12' "$(exported key,value)"
    same 1 "$(jobs_so_far)"
}

@test "a changed check fails done runs, or clears failed ones, with no job" {
    first
    usual_spec 'check: a < 15'
    run -1 campaign submit --wait
    same 1 "$(exported n)"
    same 2 "$(exported n --failed)"
    usual_spec 'check: a < 25'
    run -0 campaign submit --wait
    lacks "$output" failed
    same '1 2' "$(exported n)"
    same 1 "$(jobs_so_far)"
}

@test "a mended metric rescues failed runs, and a broken one changes nothing" {
    usual_spec "metrics: {a: 'A=(\\d+)'}" 'attempts: 1'
    run -1 campaign submit --wait
    usual_spec 'attempts: 1'
    campaign submit --wait
    usual_spec "metrics: {a: 'A=(\\d+)'}"
    run -2 campaign submit --wait
    has "$output" "s.yaml:1:10: no stored output of 's' can be read this way"
    same '10 20' "$(exported a)"
    same '1 2' "$(ran)"
}

@test "a file that was kept is read again though it is gone; one that wasn't needs --rerun" {
    local command='run: echo $n >>ran; echo "a=$n b=7" | tee one >two'
    first "$command" "metrics: {a: {regex: 'a=(.)', from: one}}"
    rm one two
    usual_spec "$command" "metrics: {b: {regex: 'b=(.)', from: one}}"
    campaign submit --wait
    same '7 7' "$(exported b)"
    usual_spec "$command" "metrics: {a: {regex: 'a=(.)', from: two}}"
    run -2 campaign submit --wait
    has "$output" --rerun
    run -0 campaign submit --wait --rerun
    has "$output" 'submitting 2 new runs'
    same '1 2' "$(exported a)"
}

@test "a change in what decides done results stops submit, which shows it" {
    first
    stops() {
        usual_spec "$1"
        run -2 campaign submit --wait
        has "$output" "$2"
    }
    stops 'vars: {k: 20}' $'vars.k of s\n    was: 10\n    now: 20'
    has "$output" '--rerun to run them again, --keep-results to keep them as they are, or a new --tag'
    has "$(campaign plan)" $'was: 10\n    now: 20'
    stops 'run: echo a=1' 'now: echo a=1'
    stops 'env: {A: b}' $'env.A of s\n    was: (not set)\n    now: b'
    stops 'prologue: "true"' 'prologue of s'
    stops 'ranks: 2' $'ranks of s\n    was: 1\n    now: 2'
    stops 'memory: 1G' 'now: 1024'
    stops 'job: {scheduler: slurm}' $'was: local\n    now: slurm'
    same '' "$(ran)"
    same '10 20' "$(exported a)"
}

@test "the change of each experiment is shown" {
    first 'experiments: {x: {env: {A: 1}}, y: {env: {B: 1}}}'
    usual_spec 'experiments: {x: {env: {A: 2}}, y: {env: {B: 2}}}'
    run -2 campaign submit --wait
    has "$output" 'env.A of x'
    has "$output" 'env.B of y'
}

@test "--rerun replaces results, and --all has the old ones" {
    first
    campaign submit --wait --set k=100 --rerun
    same '100 200' "$(exported a)"
    same '10,replaced 100,done 20,replaced 200,done' "$(exported a,run_state --all)"
    campaign submit --wait --set k=100 --rerun
    same '1 2' "$(ran)"
}

@test "--keep-results keeps them for good, and new runs take the new spec" {
    first
    usual_spec 'grid: {n: [1, 2, 3]}' 'vars: {k: 100}'
    run -0 campaign submit --wait --keep-results
    has "$output" 'kept the results of 2 runs'
    campaign submit --wait
    same '10 20 300' "$(exported a)"
    has "$(campaign show "$(exported run_id --where 'n = 1')")" $'vars.k: 10\n'
}

@test "a new tag measures again, and keeps both" {
    first
    campaign submit --wait --set k=100 --tag after
    same '100 200' "$(exported a)"
    same '10 20' "$(exported a --tag default)"
}

@test "failed runs wait for retry while the spec is unchanged, and run again once it changes" {
    usual_spec 'attempts: 1' 'grid: {n: 1}' 'run: echo $n >>ran; false'
    run -1 campaign submit --wait
    run -1 campaign submit --wait
    has "$output" "1 failed run is left as before; 'campaign retry'"
    usual_spec 'attempts: 1' 'grid: {n: 1}' 'run: echo $n >>ran; false' 'derive: {b: a}'
    run -1 campaign submit --wait
    has "$output" "'campaign retry'"
    same 1 "$(ran)"
    usual_spec 'attempts: 1' 'grid: {n: 1}'
    campaign submit --wait
    same 10,2 "$(exported a,run_attempts)"
}

@test "runs that are not yet done take the new spec" {
    mkfifo gate
    usual_spec 'run: echo $n >>ran; ((k > 10)) || read -r <gate; echo a=$((n * k))'
    campaign submit
    eventually test -s ran
    campaign submit --wait --set k=100
    same '100 200' "$(exported a)"
    same '1 1 2' "$(sort ran | paste -sd ' ')"
}

@test "dropped points are kept for --all, and come back read in the present way" {
    first
    usual_spec 'grid: {n: 1}' "metrics: {b: 'b=(\\d+)'}"
    run -0 campaign submit --wait
    has "$output" '1 earlier run is no longer in the spec'
    same 1 "$(exported n)"
    same '1,,11,done 2,20,,dropped' "$(exported n,a,b,run_state --all)"
    runs_are total 1
    usual_spec "metrics: {b: 'b=(\\d+)'}"
    campaign submit --wait
    same '1,11 2,12' "$(exported n,b)"
    same '' "$(ran)"
}

@test "a dropped experiment is foretold by plan, and kept for --all" {
    first 'experiments: {x: {}, y: {}}'
    usual_spec 'experiments: {y: {}}'
    has "$(campaign plan)" '2 stored runs would no longer be in the spec'
    campaign submit --wait
    same 'y y' "$(exported experiment)"
    same 'x x y y' "$(exported experiment --all)"
}

@test "an experiment whose name changes in case goes by the new one" {
    first 'experiments: {net: {}}'
    usual_spec 'experiments: {Net: {}}'
    campaign submit --wait -e Net
    same 'Net Net' "$(exported experiment)"
}

@test "-e and --where submit a part, and drop nothing" {
    usual_spec 'experiments: {x: {}, y: {grid: {n: [3, 4]}}}'
    campaign submit --wait -e y
    campaign submit --wait --where 'n = 2'
    same '2 3 4' "$(exported n)"
    campaign submit --wait
    same '3 4 2 1' "$(ran)"
}
