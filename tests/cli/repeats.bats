#!/usr/bin/env bats
# Adaptive repeats. A run reports 1000 plus or minus `noise`, by turns.
# shellcheck disable=SC2016

load setup
load refusals
load ../shims/faults

# write_noisy REPEATS LINE...
write_noisy() {
    cat >s.yaml <<'EOF'
run: |
  echo "$noise.$REPEAT" >>"${EXECUTED:-executed}"
  [[ ! -e broken.$noise.$REPEAT ]]
  while [[ -e held.$REPEAT ]]; do sleep 0.05; done
  echo "v $((1000 + noise * (REPEAT % 2 * 2 - 1)))"
metrics: {v: 'v (\d+)'}
EOF
    printf '%s\n' "repeats: {metric: v, $1}" "${@:2}" >>s.yaml
}

settling() {
    sql 'SELECT runs, state FROM settling' "$@"
}

@test "only noisy points get further repeats, in the same job, and those that never settle are named" {
    write_noisy 'min: 3, max: 14, within: 2%' 'grid: {noise: [0, 20, 300]}' 'time: 1h'
    run -0 campaign plan
    has "$output" "9.00 node-hours at most"
    has "$output" "33 further repeats make it 42 runs to do and 42.00 node-hours."
    run -0 campaign submit --wait
    has "$output" "never settled"
    same '3,settled 8,settled 14,unsettled' "$(settling)"
    same 1 "$(sql 'SELECT count(*) FROM jobs')"
    ran_nothing_twice executed
    has "$(campaign status)" "s: 'v' never settled within 2% at 1 point; raise 'max' or 'within', and submit again
  noise=300: +/-18% from 14 results"
    same "$(campaign summary --format jsonl | jq '(.ci_high - .mean) / .mean * 1e6 | round' | xargs)" \
        "$(sql 'SELECT CAST(round(width_percent * 1e4) AS INTEGER) FROM settling')"

    run -0 campaign submit --wait
    has "$output" "nothing new"
    run -0 campaign plan
    lacks "$output" further
    campaign export >before
    campaign doctor --rebuild
    campaign resume --wait
    same "$(cat before)" "$(campaign export)"
    same '3,settled 8,settled 14,unsettled' "$(settling)"
}

@test "an edited within or max runs only what is new, and keeps what is paid for" {
    write_noisy 'min: 3, max: $most, within: $within' 'grid: {noise: [0, 20]}' 'vars: {most: 6, within: 2%}'
    campaign submit --wait
    same '3,settled 6,unsettled' "$(settling)"
    has "$(campaign plan --set most=30)" "51 further repeats"
    run -0 campaign submit --wait --set most=30
    has "$output" "deciding anew"
    same '3,settled 8,settled' "$(settling)"
    campaign submit --wait --set most=30 --set within=50%
    same '3,settled 8,settled' "$(settling)"
    campaign submit --wait --set most=4
    same '3,settled 4,unsettled' "$(settling)"
    campaign submit --wait --set most=30 --set within=1.5%
    same '3,settled 11,settled' "$(settling)"
    ran_nothing_twice executed
    sed -i 's/^repeats:.*/repeats: 11/' s.yaml
    run -0 campaign submit --wait
    has "$output" "8 new runs of 22"
    same 0 "$(sql 'SELECT count(*) FROM settling')"
}

@test "a looser within takes back the repeats that have not begun, and cancel stops further ones" {
    write_noisy 'min: 3, max: 30, within: $within' 'grid: {noise: 100}' 'vars: {within: 1%}'
    touch held.4
    campaign submit
    eventually grep -qs 100.4 executed
    campaign cancel
    same 9,held "$(settling)"
    campaign submit --set within=50%
    rm held.4
    eventually is_finished
    same 4,settled "$(settling)"
}

@test "every key must settle, a run's rows are averaged first, and further repeats read their own files" {
    cat >s.yaml <<'EOF'
repeats: {min: 3, max: 6, metric: t}
parse: {format: table, keys: size, from: out.$REPEAT.$RUN_ID}
run: |
  printf '%s\n' size,t 1,$((100 + REPEAT * 9)) 1,$((100 - REPEAT * 9)) \
      8,$((100 + noisy * REPEAT * 9)) >"out.$REPEAT.$RUN_ID"
grid: {noisy: [0, 1]}
EOF
    run -0 campaign submit --wait
    same '3,settled 6,unsettled' "$(settling)"
    has "$output" "noisy=1: +/-13.4% from 6 results, at size=8"
    has "$(campaign plan)" '9 runs, 0 new, 9 done'
}

@test "a metric that the output lacks, or runs that mostly fail, get no further repeats" {
    spec 'repeats: {min: 2, max: 9, metric: rtae}' 'parse: table' 'run: echo rate; echo $REPEAT'
    run -0 campaign submit --wait
    has "$output" "the output has no such column (did you mean 'rate'?)"
    same 2,unsettled "$(settling)"
    rm -r s.campaign
    write_noisy 'min: 3, max: 5' 'grid: {noise: [100, 200]}' 'attempts: 1'
    touch broken.100.{1,2} broken.200.1
    run -1 campaign submit --wait
    same '3,unsettled 5,unsettled' "$(settling)"
    has "$output" "noise=100: most of its runs failed"
    rm broken.*
    campaign retry --wait
    same '5,unsettled 5,unsettled' "$(settling)"
}

@test "paired points go on together on each batch, and what needs them waits until they have ended" {
    write_noisy 'min: 3, max: 14' 'experiments:' \
        '  a: {grid: {noise: [0, 20]}, order: {pair: noise}, hosts: {list: "x,y", batch: 1, min_batch: 1}}' \
        "  b: {needs: a, repeats: 1, run: 'echo v \$(wc -l <executed)'}"
    run -0 campaign submit --wait
    lacks "$output" groups
    same '8,settled 8,settled 8,settled 8,settled' "$(settling)"
    same 32 "$(exported v -e b)"
    has "$(campaign plan)" '33 runs, 0 new, 33 done'
}

@test "a wrong map is refused before anything is written" {
    local metrics="metrics: {rate: 'r (\d+)'}"
    refused "s.yaml:1:27: unknown column 'rtae' (did you mean 'rate'?)" 'repeats: {max: 9, metric: rtae}' "$metrics"
    refused "'n' is a parameter" 'repeats: {max: 9, metric: n}' 'grid: {n: 1}'
    refused "'size' is a key" 'repeats: {max: 9, metric: size}' "parse: {regex: '(?<size>.)', keys: size}"
    refused "'repeats' lacks 'max'" 'repeats: {metric: rate}' "$metrics"
    refused "'repeats' lacks 'metric'" 'repeats: {max: 9}'
    refused "did you mean 'within'" 'repeats: {max: 9, withn: 2%}'
    refused "'within' is a percentage above zero, such as 2%, not '0.02'" \
        'repeats: {max: 9, metric: rate, within: 0.02}' "$metrics"
    refused "'max' is less than 'min'" 'repeats: {min: 5, max: 4, metric: run_seconds}'
    refused "'min' must be" 'repeats: {min: 1, max: 4, metric: run_seconds}'
    refused 'limit of 20000000 runs' 'repeats: {max: 30000000, metric: run_seconds}'
    refused "with 'isolate' under 'hosts', give 'repeats' as a count" \
        'repeats: {max: 9, metric: run_seconds}' 'hosts: {list: "a,b", isolate: true}'
}

kill_decision() {
    export EXECUTED=$2.executed
    run -137 faulty FAULT=kill FAULT_AT="$1" campaign submit --once --dir "$2"
    campaign submit --wait --dir "$2"
    same "100.3 100.4" "$(sort "$EXECUTED" | xargs)"
    same 4,unsettled "$(settling --dir "$2")"
}

@test "killed while it adds repeats, the controller adds each just once" {
    write_noisy 'min: 2, max: 4' 'grid: {noise: 100}' 'job: {runs_per_job: 2}'
    campaign submit --once
    eventually workers_have_left 1
    # A commit has six writes, so every thirteenth meets each of them in turn.
    STRIDE=13 at_each_write kill_decision campaign submit --once
}
