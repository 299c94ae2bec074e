#!/usr/bin/env bats
# campaign import

load setup

# log PATH VALUE
log() {
    mkdir -p "$(dirname "$1")"
    printf 'size time\n8 %s\n' "$2" >"$1"
}

take() {
    campaign import --parse table "$@"
}

@test "logs become runs in the order of their values, which every reading command knows" {
    log old/b/n16/run1.out 4
    log old/b/n2/run7.out 3
    log 'old/a b/n4k/run0.out' 2.50
    log 'old/a b/n512/run1.out' 1
    touch -d 2020-02-03T04:05:06Z old/b/n16/run1.out
    take old --match '{mpi}/n{n}/run{repeat}.out' --with site=x
    rm -r old
    same 'x,a b,512,1,1 x,a b,4k,0,2.5 x,b,2,7,3 x,b,16,1,4' "$(exported site,mpi,n,repeat,time | sed 's/2.50/2.5/')"
    has "$(campaign export)" ',2.50,'
    same 'table,imported,,,2020-02-03T04:05:06Z' \
        "$(exported experiment,run_tag,run_hosts,run_seconds,run_started --where 'n = 16')"
    runs_are 'done' 4
    is_finished
    local id
    id=$(exported run_id --where 'n = 2')
    same $'size time\n8 3' "$(campaign logs "$id")"
    run -0 campaign show "$id"
    has "$output" "from $(pwd -P)/old/b/n2/run7.out"
    lacks "$output" 'by hand'
    same '4 0' "$(sql 'SELECT count(file) FROM attempts UNION ALL SELECT count(*) FROM jobs')"
    campaign export -o before.csv
    rm imported.campaign/results.db
    campaign doctor --dir imported.campaign --rebuild
    campaign export | cmp - before.csv
    same $'size time\n8 3' "$(campaign logs "$id")"
}

@test "importing again adds only what is new, also after the folder has moved" {
    log old/1/a.out 5
    log old/1/b.out 5
    take old --match '{n}/*.out'
    local before
    before=$(campaign export)
    run -0 take old --match '{n}/*.out'
    has "$output" 'imported 0 new logs'
    mv old moved
    run -0 take . --match 'moved/{n}/*.out'
    same "campaign: imported 0 new logs into imported.campaign, under the tag 'imported'; 2 already there" "$output"
    same "$before" "$(campaign export)"
    same imported.campaign/jobs/imported/1.out "$(echo imported.campaign/jobs/*/*)"

    log moved/1/0.out 5
    log moved/1/b.out 6
    log moved/0/a.out 7
    run -0 take moved --match '{n}/*.out'
    has "$output" "2 new logs into imported.campaign, under the tag 'imported'; 1 changed and replaced, 1 already there"
    log later/1/a.out 8
    take later --match '{n}/*.out'
    same '0,1,7 1,1,5 1,2,6 1,3,5 1,4,8' "$(exported n,repeat,time)"
    same 2,5 "$(exported repeat,time --all --where "run_state = 'replaced'")"
}

@test "a mended pattern or format corrects the runs, and adds none" {
    log old/1.out 5
    log old/2.out 6
    take old --match '{time}.out' -e e
    same '1,5 2,6' "$(exported time,time_out)"
    run -0 take old --match '{n}.out' -e e
    has "$output" '2 already there, 2 read again'
    same experiment,n,repeat,size,time,run_id "$(campaign export | head -1 | cut -d, -f1-6)"
    rm old/1.out
    echo '{table: {header: ^size, row: ^\d}, columns: {t: {label: time}}}' >my.format
    campaign import old --match '{n}.out' -e e --parse my.format
    same '1,5, 2,6,' "$(exported n,t,size)"
    same 2 "$(sql 'SELECT count(*) FROM runs')"
}

@test "every file that gives no result is named" {
    log old/1.out 5
    printf 'size time\n8\n' >old/2.out
    : >old/3.out
    gzip <old/1.out >old/4.out
    mkfifo old/5.out
    ln -s nowhere old/6.out
    ln -s 1.out old/0.out
    ln -s . old/loop
    touch old/.hidden old/notes old/$'\xff.out' old/$'\e[2J'
    run -1 take old --match '{n}.out'
    local line
    for line in 'failed: 2.out: stdout can'\''t be read as table: line 2 has 1 fields' 'failed: 3.out' \
        '4.out is compressed' '5.out is not a plain file' "6.out can't be read: No such" \
        '0.out is the same file as 1.out' 'loop is a link to a folder' '.hidden is hidden' \
        'notes does not match' '.out has a name that is not UTF-8' '?[2J does not' '3 new logs'; do
        has "$output" "$line"
    done
    same 1,5 "$(exported n,time)"
    has "$(campaign status)" 'import again'
    has "$(campaign logs --failed)" $'size time\n8'
    has "$(campaign import old --match '{n}.out' --list)" $'\n1.out,1,\n'

    rm old/[3-6].out old/$'\xff.out'
    run -1 take old --match '{n}.out'
    log old/2.out 6
    touch old/other{1..30}
    run -0 take old --match '{n}.out'
    has "$output" 'left out: 15 more, which --list names'
    same '1,5 2,6' "$(exported n,time)"
}

@test "a wrong pattern, format or option stores nothing" {
    log old/a_b_4.r1 5
    refuses() {
        run -2 campaign import "${@:2}"
        has "$output" "$1"
    }
    refuses "in a_b_4.r1, {op} could be 'a' or 'a_b'" old --parse table --match '{op}_{n}.r1'
    refuses 'write {NAME} or {NAME:REGEX}' old --parse table --match '{op'
    refuses 'write {NAME} or {NAME:REGEX}' old --parse table --match '{a-b}'
    refuses '--match: ' old --parse table --match '{a:(}'
    refuses 'must cover the whole path' old --parse table --match '{op}.out'
    refuses "campaign sets 'run_id'" old --parse table --match '{run_id}'
    refuses '{repeat} is no whole number' old --parse table --match '{repeat:.*}'
    refuses "gives a result, so nothing was imported; a_b_4.r1: stdout can't be read as margo" old --parse margo
    refuses 'say how to read the logs' old
    refuses 'that name is taken' old --parse table --with file=1
    refuses 'write NAME=VALUE' old --parse table --with a
    refuses "an experiment's name can't" old --parse table -e a/b
    refuses "can't read the folder" missing --parse table
    refuses "can't read the folder" old/a_b_4.r1 --parse table
    same old "$(ls)"

    take old --match '{op}_{n:\d{1,3}}.r{repeat}'
    log new/a_b_4.r1 6
    refuses 'have the same parameters and repeat' new --parse table --match '{op}_{n:\d+}.r{repeat}'
    refuses 'use the same names' new --parse table --match '{name}.r1'
    same a_b,4,5 "$(exported op,n,time)"
    same imported.campaign/jobs/imported/1.out "$(echo imported.campaign/jobs/*/*)"
}

@test "imports are tags beside a spec's own runs, are read as those are, and never run" {
    cat >s.yaml <<'EOF'
experiments:
  a:
    grid: {n: [1]}
    run: echo ran >>ledger; echo "v 10" >"$RUN_DIR/out"
    metrics: {v: {regex: 'v (\d+)', from: $RUN_DIR/out}}
    derive: {w: v * n}
    check: v > 1
  b: {run: echo ran >>ledger, metrics: {v: {regex: 'v (\d+)', optional: true}}}
EOF
    mkdir -p old/{a,b}/deep new
    echo 'v 3' | tee old/a/deep/2.log old/b/4.log
    echo 'v 1' >old/a/3.log
    echo 'v 4' >new/2.log
    run -1 campaign import s old --match '{experiment}/**/{n}.log' --tag old
    has "$output" 'failed: a/3.log: check is false'
    run -2 campaign import s new --match '{n}.log' --tag new
    has "$output" 'choose one with -e'
    campaign import s new --match '{n}.log' --tag new -e a
    same 'a,2,3,6 b,4,3,' "$(exported experiment,n,v,w --tag old)"
    same 3,1 "$(exported n,v --tag old --failed)"

    run -2 campaign retry --redo --tag old
    has "$output" 'holds imported logs'
    run -2 campaign submit --tag old --rerun
    has "$output" 'holds imported logs'
    campaign resume --wait --keep-going
    run ! sqlite3 s.campaign/results.db "UPDATE run SET state = 'waiting'"
    has "$output" 'constraint failed'
    [[ ! -e ledger ]]
    campaign submit --wait
    same 2 "$(wc -l <ledger)"
    same 'old,6 new,8 default,10' "$(sql 'SELECT run_tag, w FROM results_a')"
    run -2 campaign import s new --match '{n}.log' --tag default -e a
    has "$output" 'holds submitted runs'
}

@test "a spec that only reads needs no run, and can't use what no log says" {
    printf '%s\n' 'parse: table' 'derive: {each: time / NP}' >s.yaml
    log old/4.out 8
    run -2 campaign import s old --match '{n}.out'
    has "$output" "'NP'"
    campaign import s old --match '{NP}.out'
    same 2 "$(exported each)"
}

@test "a thousand logs take one file in the state folder" {
    mkdir old
    awk 'BEGIN { for (i = 1; i <= 1000; i++) { f = "old/" i % 10 "-" i; print "v\n" i >f; close(f) } }'
    take old --match '{n}-*'
    same 1000,500500,100 "$(sql 'SELECT count(*), sum(v), max(repeat) FROM results_table')"
    same 505 "$(campaign summary --where 'n = 0' --format jsonl | jq .mean)"
    same 3 "$(find imported.campaign -type f | wc -l)"
    touch old/more
    run -2 take old --match '{experiment}'
    has "$output" 'limit of 1000 values'
}
