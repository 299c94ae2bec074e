#!/usr/bin/env bats
# Verdicts and retests, on made-up hosts whose faults the command looks up in $HOSTS.
# shellcheck disable=SC2016,SC2154

load setup
load refusals
load ../shims/faults

# scan HOSTS_KEYS COMMAND [LINE...]
scan() {
    printf '%s\n' "hosts: {$1}" 'attempts: 1' 'run: |' '  echo "$RUN_ID $HOSTS" >>ledger' "  $2" "${@:3}" >s.yaml
}

EIGHT="list: 'n[1-8]'"
CRASH='[[ $HOSTS != *n1* ]]'

# names_are BAD GOOD
names_are() {
    same "$1" "$(campaign hosts --bad 2>/dev/null | xargs)"
    same "$2" "$(campaign hosts --good 2>/dev/null | xargs)"
}

# write_pairs CONDITION: a row for each pair, which is slow where the awk condition holds.
write_pairs() {
    cat >pairs.awk <<END
BEGIN {
    print "a\tb\trate"
    n = split(ENVIRON["HOSTS"], h, ",")
    for (i = 1; i < n; i++) for (k = i + 1; k <= n; k++)
        print toupper(h[i]) "\t" h[k] ".site\t" ($1 ? 10 : 100)
}
END
    scan "$EIGHT, batch: 4, isolate: true, judge: {metric: rate, between: [a, b], better: higher}" \
        'awk -f pairs.awk' 'parse: {format: table, keys: [a, b]}'
}

@test "a host on which the command crashes is named, and a second submit or a rebuild changes nothing" {
    scan "$EIGHT, batch: 4, even: true, isolate: true" "$CRASH"
    run -0 campaign plan
    has "$output" 'Isolation in s adds at most 36 runs in 9 rounds and 12.00 node-hours'
    run -1 campaign submit --wait
    has "$output" 's: 4 of 8 hosts are cleared; retesting in 2 batches, round 1 of at most 9'
    has "$output" 's: 8 hosts, 7 good, 1 bad (n1)'
    run -1 campaign hosts
    has "$output" 'n1    bad         4         4  failed 4 batches; the only suspect in 4; run '
    has "$output" ': exit status 1'
    same 'To keep jobs off the bad hosts: --exclude=n1' "${lines[-1]}"
    local shown=$output runs
    runs=$(<ledger)
    run -1 campaign submit --wait
    has "$output" 'nothing new'
    lacks "$output" 'no longer in the spec'
    campaign doctor --rebuild
    run -1 campaign hosts
    same "$shown" "$output"
    same "$runs" "$(<ledger)"
    has "$(campaign show "$(sql 'SELECT run_id FROM runs WHERE round = 3 AND batch = 7')")" 'exit status 1'
    has "$(campaign status)" $'1 bad (n1)\n\nNext: campaign hosts'
    same '{"experiment":"s","host":"n1","verdict":"bad","runs":4,"failures":4' \
        "$(campaign hosts --format jsonl 2>/dev/null | head -n 1 | cut -d, -f1-5)"
}

@test "killed anywhere in the pass that adds retests, the controller adds the same ones once" {
    scan "$EIGHT, batch: 4, isolate: true" "until [[ -e go ]]; do sleep 0.05; done; $CRASH"
    campaign submit --once
    touch go
    eventually workers_have_left 2
    build_faulty "$HOME/bin"
    local query='SELECT run_id, round, state FROM runs ORDER BY batch' n expected
    cp -a s.campaign whole
    faulty FAULT_AT=9999 FAULT_TRACE="$PWD/writes" campaign status --dir whole
    expected=$(sql --dir whole "$query")
    same 2 "$(grep -o ,1,waiting <<<"$expected" | wc -l)"
    [[ -s writes ]]
    # A commit has six writes, so this lands in each commit, and at each of its writes in turn.
    for n in $(seq 1 5 "$(wc -l <writes)"); do
        cp -a s.campaign killed
        run -137 faulty FAULT=kill FAULT_AT="$n" campaign status --dir killed
        same false "$(campaign status --json --dir killed | jq .finished)"
        same "$expected" "$(sql --dir killed "$query")"
        rm -r killed
    done
    rm -r whole
}

@test "a false check is isolated too, and a retry clears the host once it is mended" {
    scan "$EIGHT, batch: 2, isolate: true" 'echo "errors $([[ $HOSTS == *n8* && ! -e mended ]] && echo 3 || echo 0)"' \
        "metrics: {errors: 'errors (\d+)'}" 'check: errors = 0'
    run -1 campaign submit --wait
    names_are n8 'n1 n2 n3 n4 n5 n6 n7'
    touch mended
    run -0 campaign retry --wait
    has "$output" 's: 8 hosts, 8 good'
    run -0 campaign hosts
    lacks "$output" exclude
}

@test "a slow host is found by a batch's metric, with the parameters and files of each size" {
    scan "list: 'n[1-9],m[1-2]', batch: 4, isolate: true, judge: {metric: rate}" \
        'echo "rate $((n * $([[ $HOSTS == *m2* ]] && echo 6 || echo 10)))" >"out.$RUN_ID.$BATCH"' \
        'let: {n: NODES * 100}' "metrics: {rate: {regex: 'rate (\d+)', from: out.\$RUN_ID.\$BATCH, better: higher}}"
    run -1 campaign submit --wait
    runs_are failed 0
    names_are m2 'n1 n2 n3 n4 n5 n6 n7 n8 n9 m1'
    has "$(campaign hosts --format csv 2>&1)" ',0,-40.0,rate,"slow in 4 batches, not judged in 1;'
    sed -i 's/metric: rate}/metric: rate, tolerance: 50%}/' s.yaml
    local runs
    runs=$(<ledger)
    run -0 campaign submit --wait
    same "$runs" "$(<ledger)"
}

@test "pairs tell a bad host from a bad link" {
    write_pairs '(h[i] == "n2" || h[k] == "n2" || h[i] h[k] == "n6n7")'
    run -1 campaign submit --wait
    has "$output" '1 bad (n2); 1 bad link'
    names_are n2 'n1 n3 n4 n5 n6 n7 n8'
    run -1 --separate-stderr campaign hosts --links --format csv
    has "${lines[1]}" 's,n6,n7,bad,4,-90.0,rate,slow in 4 batches; both hosts are good'
    same 2 "${#lines[@]}"
}

@test "one slow reading blames nobody" {
    write_pairs '(h[i] == "n1" && ENVIRON["BATCH"] == 1)'
    run -0 campaign submit --wait
    has "$(campaign hosts)" 'passed 2 batches, slow in 1'
    names_are '' 'n1 n2 n3 n4 n5 n6 n7 n8'
}

@test "if every batch fails the command is at fault, unless smaller ones pass" {
    scan "$EIGHT, batch: 4, isolate: true" false
    run -1 campaign submit --wait
    run -1 campaign hosts
    has "$output" 'every batch failed, so the command is at fault, and no host is blamed'
    names_are '' ''
    scan "$EIGHT, batch: 4, isolate: true" '[[ $HOSTS != *n[15]* ]]'
    run -1 campaign submit --wait
    names_are 'n1 n5' 'n2 n3 n4 n6 n7 n8'
}

@test "without isolate a failed batch stays unsure, and adding it runs only the retests" {
    scan "list: 'n[1-5]', batch: 2" "$CRASH"
    run -1 campaign submit --wait
    same 'n1,unsure n2,unsure n3,good n4,good n5,untested' "$(verdicts)"
    run -0 campaign hosts
    has "$output" "set 'isolate: true'"
    sed -i 's/batch: 2/&, isolate: true/' s.yaml
    run -1 campaign submit --wait
    same 'n1,bad n2,good n3,good n4,good n5,untested' "$(verdicts)"
    ran_nothing_twice ledger
}

@test "a second submit leaves running retests alone, cancel ends them, and submit takes them up" {
    scan "$EIGHT, batch: 4, isolate: true" "until ((BATCH < 3)) || [[ -e go ]]; do echo >>started; sleep 0.05; done; $CRASH"
    campaign submit
    eventually has_started 1
    run -0 campaign status
    has "$output" 'round 1 of at most 9'
    run -0 campaign submit
    has "$output" 'nothing new'
    same 4,4 "$(sql 'SELECT count(*), sum(in_spec) FROM runs')"
    campaign cancel
    eventually has_no_controller s.campaign
    is_finished
    same 1 "$(sql 'SELECT max(round) FROM runs')"
    touch go
    run -1 campaign submit --wait
    has "$output" 'taking up 2 retests again'
    names_are n1 'n2 n3 n4 n5 n6 n7 n8'
}

@test "an experiment runs on just the hosts that another has cleared" {
    cat >s.yaml <<'END'
attempts: 1
experiments:
  use:
    hosts: {good: scan, batch: 3, min_batch: 1}
    needs: build
    inputs: program
    run: echo "$HOSTS" >>used
  scan:
    hosts: {list: 'n[1-6]', batch: 2, isolate: true}
    run: '[[ $HOSTS != *n3* ]]'
  build:
    run: echo built >program
END
    run -0 campaign plan
    has "$output" 'On the cleared hosts, use adds at most 2 runs in 1 round and 1.00 node-hours'
    campaign submit --wait -e use
    same 'n1,n2,n4 n5,n6' "$(sort used | xargs)"
    run -1 campaign submit --wait
    has "$output" 'nothing new'
    same 2 "$(wc -l <used)"
}

@test "an experiment for which no host is cleared says so, and runs once some are" {
    printf '%s\n' 'attempts: 1' 'experiments:' "  scan: {hosts: {list: 'a,b'}, run: test -e mended}" \
        '  use: {hosts: {good: scan}, run: touch used}' >s.yaml
    run -1 campaign submit --wait
    has "$output" "use: not run, as 'scan' cleared too few hosts for a batch"
    touch mended
    campaign retry --wait
    [[ -e used ]]
}

@test "a judge that the output can't serve judges nobody, until it is mended" {
    scan "$EIGHT, batch: 4, isolate: true, judge: {metric: rat, better: higher}" "printf 'rate\tn\n5\t1\n'" 'parse: table'
    run -1 campaign submit --wait
    run -2 campaign hosts
    has "$output" "no host can be judged, as the output has no column 'rat' (did you mean 'rate'?)"
    sed -i 's/metric: rat/&e/' s.yaml
    campaign submit --wait
    same 2 "$(wc -l <ledger)"
}

@test "mistakes in judge, isolate, leftover and good are refused before anything runs" {
    local metrics="metrics: {rate: {regex: '(.)', better: higher}, plain: '(.)'}"
    judge_is_refused() {
        refused "$1" "hosts: {list: 'a,b', judge: $2}" "$metrics"
    }
    judge_is_refused "s.yaml:1:38: unknown column 'rat' (did you mean 'rate'?)" '{metric: rat}'
    judge_is_refused "unknown key 'tolerence'" '[{metric: rate, tolerence: 5%}]'
    judge_is_refused "has no 'metric'" '{tolerance: 5%}'
    judge_is_refused "whether more 'plain' is better" '{metric: plain}'
    judge_is_refused "such as 20%, not '0.2'" '{metric: rate, tolerance: 0.2}'
    judge_is_refused 'give less than 100%' '{metric: rate, tolerance: 100%}'
    judge_is_refused "'between' takes the two columns" '{metric: rate, between: [plain]}'
    judge_is_refused "unknown column 'b'" '{metric: rate, between: [plain, b]}'
    refused "'isolate'" "hosts: {list: 'a,b', isolate: maybe}"
    refused "(did you mean 'overlap'?)" "hosts: {list: 'a,b', leftover: overlaps}"
    refused "unknown experiment 'x'" 'hosts: {good: x}'
    refused 'would wait for its own good hosts' 'hosts: {good: s}'
    refused "'a' has no 'hosts'" 'experiments: {a: {}, b: {hosts: {good: a}}}'
    local scan="a: {hosts: {list: 'x,y'}}"
    refused 'come from another experiment' "experiments: {$scan, b: {hosts: {good: a, list: x}}}"
    refused "so it can't be needed" "experiments: {$scan, b: {hosts: {good: a}}, c: {needs: b}}"
    refused 'the batch decides the nodes' "experiments: {$scan, b: {hosts: {good: a}, nodes: 5}}"
    refused 'past the limit of 100000 runs or 64 MiB' "files: {big: $(printf '%0900000d' 0)}" \
        "experiments: {a: {hosts: {list: 'n[1-99]', batch: 99}}, b: {hosts: {good: a, batch: 99}}}"
}

@test "hosts refuses a campaign without host batches, and a part of the runs" {
    spec
    campaign submit --wait
    run -2 campaign hosts
    has "$output" "no experiment of the tag 'default' runs in host batches"
    run -2 campaign hosts --where 'repeat = 1'
    has "$output" 'remove --where'
}
