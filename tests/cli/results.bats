#!/usr/bin/env bats
# From a run's output to rows, and from rows to the user.
# shellcheck disable=SC2016,SC2154  # specs hold $names; `run` sets $stderr

load setup

# measure LINE...: runs that spec to a good end.
measure() {
    spec "$@"
    campaign submit s.yaml --wait
}

squares() {
    measure 'grid: {n: [10, 2, 3]}' 'run: echo "=$((n * n))"' "metrics: {square: '=(.*)'}"
}

RUN_COLUMNS=run_id,run_tag,run_hosts,run_seconds,run_started,run_job,run_attempts

@test "a table gives a row a line, with metrics and derived columns after its own" {
    measure 'grid: {z: [2, 1], a: x}' 'let: {twice: z * 2}' 'repeats: 2' 'parse: table' \
        'run: printf "size lat\n8 1.50\n16 $z\n"; echo "total 7" >&2' \
        "derive: {per: lat / size, more: per * total}" "metrics: {total: {regex: 'total (.)', from: stderr}}"
    run -0 campaign export
    same "experiment,z,a,twice,repeat,size,lat,total,per,more,$RUN_COLUMNS" "${lines[0]}"
    [[ ${lines[1]} =~ ^s,2,x,4,1,8,1\.50,7,0\.1875,1\.3125,[0-9a-f]{16},default,[^,]+,[0-9.e-]+,20[0-9-]+T[0-9:]+Z,[^,]+,1$ ]]
    same '2,1,8 2,1,16 2,2,8 2,2,16 1,1,8 1,1,16 1,2,8 1,2,16' "$(exported z,repeat,size)"
}

@test "runs of any number of rows, with columns that come and go, keep every cell, also in a rebuild" {
    cat >rows.sh <<'EOF'
case $(($1 % 3)) in
0) echo i,a,b && seq "$1" | sed 's/.*/&,1&,2&.5/' ;;
1) echo i,b,a && seq "$1" | sed 's/.*/&,2&.5,1&/' ;;
2) echo i,a && seq "$1" | sed 's/.*/&,1&/' ;;
esac
EOF
    measure 'grid: {n: [24, 27, 25, 1, 26, 50, 51, 76]}' 'run: bash rows.sh $n' 'parse: table' 'job: {max_jobs: 1}'
    for n in 24 27 25 1 26 50 51 76; do
        seq "$n" | sed "s/.*/$n,&,1&,$( ((n % 3 == 2)) || echo '2&.5')/"
    done >expected
    same "$(xargs <expected)" "$(exported n,i,a,b)"
    rm s.campaign/results.db
    campaign doctor s.yaml --rebuild
    same "$(xargs <expected)" "$(exported n,i,a,b)"
}

@test "JSON and a regex give rows, from stdout, stderr or a file" {
    cat >s.yaml <<'EOF'
grid: {n: 5}
experiments:
  json:
    run: |
      echo starting
      echo '{"k": 1, "io": {"v": 2.5}}'
      echo '[{"k": 2, "io": {"v": "slow"}}]'
    parse: json
  regex:
    run: echo 'k=9 v=9'; echo 'k=3 v=0.10, k=4 v=7' >&2
    parse: {regex: 'k=(?<k>\d) v=(?<io_v>[\d.]+)', from: stderr, keys: k}
  file:
    run: printf 'k,io_v\r\n5,6\r\n' >"out-$n.csv"; echo 7 >"$RUN_DIR/m"
    parse: {format: table, from: out-$n.csv}
    metrics: {m: {regex: (\d), from: $RUN_DIR/m}}
EOF
    campaign submit --wait
    same 'json,1,2.5, json,2,slow, regex,3,0.1, regex,4,7, file,5,6,7' \
        "$(exported experiment,k,io_v,m | sed 's/0\.10/0.1/')"
}

@test "a metric takes its last match, and only an optional one may be missing" {
    spec 'attempts: 1' 'run: printf "rate 1\nrate 2\n"' 'experiments:' \
        "  optional: {metrics: {rate: 'rate (.)', loss: {regex: 'loss (.)', optional: true}}}" \
        "  needed: {metrics: {loss: 'loss (.)'}}" '  unparsed: {parse: json}'
    run -1 campaign submit --wait
    has "$output" "metric 'loss' not found in stdout"
    has "$output" "stdout can't be read as json"
    same optional,2, "$(exported experiment,rate,loss)"
}

@test "numbers keep their last printed digit" {
    local numbers=(0.10 12345678901234567890 9007199254740993 1.0e-320 -0.0 3.14159265358979323846)
    measure "run: printf 'v=%s\\n' ${numbers[*]}" "parse: {regex: 'v=(?<v>.*)'}"
    same "${numbers[*]}" "$(campaign export | tail -n +2 | cut -d, -f3 | paste -sd ' ')"
    same "${numbers[*]}" "$(campaign export --format jsonl | sed -E 's/.*"v":([^,]*),.*/\1/' | paste -sd ' ')"
}

@test "a false check fails the run for good, and --failed has its rows" {
    spec 'grid: {lost: [0, 99]}' 'run: echo sent 100' "metrics: {sent: 'sent (.*)'}" \
        'check: [sent > 0, lost / sent < 0.01]'
    run -1 campaign submit --wait
    has "$output" 'check is false: lost / sent < 0.01'
    run -0 --separate-stderr campaign export
    same 2 "${#lines[@]}"
    has "$stderr" 'not every run is done (1 done, 1 failed)'
    same 99,100,1,failed "$(exported lost,sent,run_attempts,run_state --failed)"
    same 0 "$(sql 'SELECT lost FROM results_s')"
}

@test "a column named like a parameter or a reserved name gets _out" {
    measure 'grid: {size: 1}' 'run: printf "size repeat experiment run_id\n2 3 4 5\n"' 'parse: table' \
        'derive: {sum: size + size_out}'
    local columns=experiment,size,repeat,size_out,repeat_out,experiment_out,run_id_out,sum
    same "$columns,$RUN_COLUMNS" "$(campaign export | head -n 1)"
    same s,1,1,2,3,4,5,3 "$(exported $columns)"
    same s,1,1,2,3,4,5,3 "$(sql "SELECT $columns FROM results_s")"
}

@test "export writes each format, chosen by --format or the file's ending" {
    squares
    same $'experiment\tn\trepeat\tsquare\ns\t10\t1\t100' "$(campaign export --format tsv | cut -f 1-4 | head -n 2)"
    same '[100,4,9]' "$(campaign export --format json | jq -c 'map(.square)')"
    same '[]' "$(campaign export --format json --where 'n < 0')"
    same '' "$(campaign export -o out.jsonl)"
    same '10 2 3' "$(jq .n out.jsonl | paste -sd ' ')"
    campaign export -o out.jsonl --format csv
    same "$(campaign export)" "$(<out.jsonl)"
    run -2 campaign export --format jsno
    has "$output" "did you mean 'json'?"
    run -2 campaign export -o ''
    run -3 campaign export -o missing/out.csv
    has "$output" "can't write missing/out.csv"
}

@test "--where selects rows by parameters and results, and a bad one spoils no file" {
    squares
    same '10 3' "$(exported n --where 'n > 2')"
    same '2' "$(exported n --where "square < 9 and run_tag = 'default'")"
    echo precious >out.csv
    run -2 campaign export --where 'sqare > 1' -o out.csv
    has "$output" "--where: unknown name 'sqare' (did you mean 'square'?)"
    run -2 campaign export --where '1 / (n - 2)' -o out.csv
    same precious "$(cat out.csv*)"
}

@test "CSV is quoted, and text that a spreadsheet would run is guarded unless --raw" {
    measure "grid: {v: ['=1+1', '@x', '-x', -5, 'a,\"b\"']}" 'run: ":"'
    cells() {
        campaign "$@" | tail -n +2 | sed -E 's/^s,//; s/,1,[0-9a-f]{16}.*//' | paste -sd ' '
    }
    same "'=1+1 '@x '-x -5 \"a,\"\"b\"\"\"" "$(cells export)"
    same '=1+1 @x -x -5 "a,""b"""' "$(cells export --raw)"
    same "$(cells export)" "$(cells plan --list)"
    same "$(cells export)" "$(cells query 'SELECT v FROM results_s')"
    same '=1+1 @x -x -5 a,"b"' "$(exported v)"
}

@test "several experiments share one table, or get a file each" {
    measure 'run: echo 7' 'experiments:' "  net: {grid: {size: 1}, metrics: {lat: (7)}}" \
        "  disk-io: {grid: {op: r}, metrics: {size: (7), lat: (7)}}"
    same 'experiment,size,op,repeat,lat,size_out net,1,,1,7, disk-io,,r,1,7,7' \
        "$(campaign export | cut -d, -f1-6 | paste -sd ' ')"
    same disk-io "$(exported experiment -e disk-io)"
    same disk-io "$(exported experiment --where "op = 'r'")"
    campaign export -o deep/data/ --format tsv
    same 'deep/data/disk-io.tsv deep/data/net.tsv' "$(echo deep/data/*)"
    same "$(campaign export -e net --format tsv)" "$(<deep/data/net.tsv)"
    same r,7 "$(sql 'SELECT op, size FROM "results_disk-io"')"
    run -2 campaign export -e nett
    has "$output" "did you mean 'net'?"
}

@test "query answers SQL, and can't change the store" {
    squares
    same $'n,square\n2,4\n3,9\n10,100' "$(campaign query 'SELECT n, square FROM results_s ORDER BY n')"
    same '{"root":10,"none":null}' \
        "$(campaign query --format jsonl 'SELECT sqrt(max(square)) AS root, NULL AS none FROM results_s')"
    run -2 campaign query 'SELECT * FROM result'
    has "$output" 'the views are runs, attempts, jobs, settling, columns, results_s'
    local statement
    for statement in 'DELETE FROM run' 'PRAGMA user_version = 9' "ATTACH 'new.db' AS new" \
        'SELECT 1; DELETE FROM run' ''; do
        run -2 campaign query "$statement"
    done
    [[ ! -e new.db ]]
    same 3 "$(sql 'SELECT count(*) FROM runs')"
}

@test "plain sqlite3 reads the views, with the export's columns and real numbers" {
    measure 'grid: {n: [10, 1.50, 2]}' 'run: echo "=$n"' "metrics: {v: '=(.*)'}"
    plain() {
        sqlite3 -readonly -separator , "${@:2}" s.campaign/results.db "$1" | paste -sd ' '
    }
    same "$(campaign export | head -n 1)" "$(plain 'SELECT * FROM results_s' -header | cut -d ' ' -f 1)"
    same '1.5 2 10' "$(plain 'SELECT n FROM results_s ORDER BY v')"
    same 'default,s,done,done,0,local,3' "$(plain 'SELECT runs.tag, experiment, runs.state, outcome,
        exit_status, scheduler, count(*) FROM runs JOIN attempts USING (run_id) JOIN jobs USING (job)')"
}

@test "a store of a newer format is refused, and left as it is" {
    squares
    same 1 "$(sqlite3 s.campaign/results.db 'PRAGMA user_version')"
    sqlite3 s.campaign/results.db 'PRAGMA user_version = 99'
    cp s.campaign/results.db before
    local command
    for command in export status plan submit; do
        run -3 campaign $command
        has "$output" 'has format 99'
    done
    cmp before s.campaign/results.db
}
