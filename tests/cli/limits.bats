#!/usr/bin/env bats
# What is past a limit is refused in words, within bounded memory and time.
# shellcheck disable=SC2016  # specs hold $names

load setup
load refusals

# cap MIB: from here on, each process has that much memory and 20 seconds of CPU.
# ASan reserves terabytes and is slow, so the plain build alone tries the bounds and the largest cases.
cap() {
    is_sanitized || ulimit -S -v $(($1 << 10)) -t 20
}

# Asks for the status with too little memory for an output of 40 MB.
starved_status() {
    cap 40
    ulimit -c 0
    ASAN_OPTIONS=max_allocation_size_mb=30:abort_on_error=1 campaign status
}

# repeat COUNT TEXT
repeat() {
    awk -v count="$1" -v text="$2" 'BEGIN { while (count--) printf "%s", text }'
}

# fails_once WORDS LINE...: the run of that spec fails so, and is not tried again.
fails_once() {
    rm -rf s.campaign
    spec "${@:2}"
    run -1 campaign submit --wait
    has "$output" "$1"
    same 1 "$(sql 'SELECT count(*) FROM attempts')"
}

@test "a campaign has a limit on its runs, however they multiply" {
    local past="the campaign is past the limit of 20000000"
    cap 100
    refused 'limit of 20000000 values' 'grid: {n: {from: 1, to: 1e9}}'
    refused 'has 1000000000 points; the limit is 20000000' 'grid: {a: &r {from: 1, to: 1000}, b: *r, c: *r}'
    refused "$past runs" 'repeats: 30000000'
    refused "$past runs" 'grid: {n: {from: 1, to: 1e7}}' 'repeats: 3'
    refused "with 'c', $past runs" 'repeats: 7000000' 'experiments: {a: {}, b: {}, c: {}}'
    refused "$past runs" 'hosts: {list: "n[1-1000]", batch: 1}' 'repeats: 20001'
    refused "$past runs" 'grid: {n: {from: 1, to: 1e4}}' 'repeats: $n'
    refused "$past runs" 'grid: {n: [1, 2, 3]}' 'where: n > 1' 'repeats: 10000001'
    refused "with 'b', $past points before 'where'" 'grid: {n: {from: 1, to: 2e7}}' 'where: n = 1' \
        'experiments: {a: {}, b: {}}'
}

@test "runs that 'where' leaves out don't count, and stored runs of other tags do" {
    spec 'grid: {n: {from: 1, to: 2e4}}' 'where: n = 7' 'repeats: 2000'
    has "$(campaign plan)" '2000 runs'
    spec 'vars: {r: 1}' 'repeats: $r'
    campaign submit --wait
    run -2 campaign plan --tag more --set r=20000000
    has "$output" 'past the limit of 20000000 runs; that counts its stored runs'
}

@test "a long range takes no memory" {
    cap 100
    spec 'grid: {n: {from: 1, to: 2e7}}' 'let: {x: 1 / (n - 3)}'
    refuses 'at the point {"n":"3"}'
}

@test "YAML has limits on size, depth and what aliases make of it" {
    local i lines=('vars:' '  v0: &v0 [x, x, x, x, x, x, x, x, x, x]') deep=('vars:' '  v0: &v0 x')
    cap 200
    for i in {1..9}; do
        lines+=("  v$i: &v$i [$(repeat 10 "*v$((i - 1)), ")]")
        deep+=("  v$i: &v$i $(repeat 10 '[') *v$((i - 1)) $(repeat 10 ']')")
    done
    refused 'with its aliases, this is more than the limit of 4000000 values' "${lines[@]}"
    refused 's.yaml:9:22: nested deeper than the limit of 64' "${deep[@]}"
    refused 'nested deeper than the limit of 64' "vars: $(repeat 100000 '[')"
    refused 'more than the limit of 10000 keys' 'env:' "$(seq -f '  E%g: x' 10001)"
    refused 'more than the limit of 10000 keys' 'env: {<<: [' "{$(seq -f 'A%g: x,' 9000)}, {$(seq -f 'B%g: x,' 9000)}]}"
    { head -c 16000000 /dev/zero | tr '\0' '\n' && echo 'tmie: 1m'; } >s.yaml
    refuses "s.yaml:16000001:1: unknown key 'tmie'"
    truncate -s 17M s.yaml
    refuses 's.yaml is larger than the limit of 16 MiB'
}

@test "vars, defaults and holes can't multiply a spec without bound" {
    local i lines=('vars:' '  v0: xxxxxxxxxx') written='the spec is past the limit of 64 MiB'
    cap 300
    for i in {1..9}; do
        lines+=("  v$i: $(repeat 10 "\$v$((i - 1))")")
    done
    refused 's.yaml:8:10: its names fill this value with more than the limit of 1 MiB' "${lines[@]}"
    refused "$written" "${lines[@]:0:7}" 'env:' "$(seq -f '  E%g: $v5' 1000)"
    refused "$written" "${lines[@]:0:7}" "grid: {n: [$(repeat 1000 '$v5, ')]}"
    refused "$written" "description: $(repeat 100000 x)" 'experiments:' "$(seq -f '  e%g: {}' 1000)"
    refused 'filled in, this is larger than the limit of 32 MiB' "${lines[@]:0:7}" "files: {f: '$(repeat 1000 '{{v5}}')'}"
}

@test "a spec has limits on its parameters, metrics, scripts and hosts" {
    cap 400
    refused 'limit of 500 parameters' "grid: {$(printf 'p%d: 1, ' {1..501})}"
    refused 'limit of 250 metrics' "metrics: {$(printf 'm%d: (.), ' {1..251})}"
    refused 's.yaml:1:6: longer than the limit of 100000 bytes' "run: echo $(printf '%0100000d' 0)"
    is_sanitized && return
    refused 'more than the limit of 1000000 hosts' 'hosts: {list: "n[1-999999999]x[1-999999999]"}'
    refused 'past the limit of 100000 host batches' 'hosts: {list: "n[0-100000]", batch: 1}'
}

@test "a file that a spec names has a limit on its size, even if it never ends" {
    local key
    cap 100
    for key in 'hosts: {file: /dev/zero}' 'parse: /dev/zero' 'job: {template: /dev/zero}' \
        'files: {f: {template: /dev/zero}}'; do
        refused '/dev/zero is larger than the limit of 16 MiB' "$key"
    done
    { printf '%s\n' 'json: {rows: r}' 'columns:' && seq -f '  c%g: {}' 1001; } >wide.format
    refused 'wide.format:3:3: more than the limit of 1000 columns' 'parse: wide.format'
}

@test "an expression has limits on its size and on the effort of working it out" {
    local bomb
    cap 100
    refused 'nested deeper than the limit of 30' "where: $(repeat 100000 '(')1$(repeat 100000 ')')"
    refused 'nested deeper than the limit of 30' "where: $(repeat 1000 'case when ')"
    refused "past SQLite's limit on depth" "where: $(repeat 2000 '1 + ')1"
    refused 'limit of 10000 parts or 500 names' "where: 1 in ($(repeat 100000 '1, ')1)"
    refused 'limit of 10000 parts or 500 names' 'grid: {n: 1}' "where: 1 in ($(repeat 500 'n, ')n)"
    refused "it can't hold a query" 'where: (select(1))'
    for bomb in 'zeroblob(1e9)' 'randomblob(1e9)' "printf('%.*c', 2e9, 'x')" "format('%.2000000000c', 'x')" \
        "replace(hex(zeroblob(4e4)), '0', hex(zeroblob(4e4)))"; do
        refused 'longer than the limit of 100000 bytes' "where: length($bomb)"
    done
    refused 'past its limit of effort' "where: printf('%.40c', 'a') || 'b' regexp '^(a+)+\$'"
}

@test "a regex that would take too long fails its run once, and a better one needs no new job" {
    local effort='the regex is past its limit of effort'
    cap 200
    fails_once "$effort" "run: echo $(repeat 50 a)b" "metrics: {m: '(?:a+)+(\$)'}"
    fails_once "$effort" "run: seq 1000000" "metrics: {m: '((?:.|\\n)*)\$'}"
    fails_once "$effort" "run: printf '%03000000d x\\n5 s\\n' 0" "metrics: {m: '(\\S+) s'}"
    sed -i "s/'(/'^(/" s.yaml
    campaign submit --wait
    same 5,1 "$(exported m,run_attempts)"
}

@test "many matches take no more than their share of time" {
    local count=2000000
    cap 200
    is_sanitized && count=2000
    spec "run: yes 'rate 5' | head -n $count || echo rate 6" "metrics: {m: '(?i)rate (\\d)'}"
    campaign submit --wait
    same 6 "$(exported m)"
}

@test "output past a reader's limit fails its run once" {
    local long="printf '%02000000d\\n' 0"
    cap 600
    fails_once 'line 1 is longer than the limit of 1000000 bytes' "run: $long" 'parse: table'
    fails_once 'line 1 is longer than the limit of 1000000 bytes' "run: printf 'IoType:\\x20'; $long" 'parse: gdsio'
    fails_once 'a value is longer than the limit of 1000000 bytes' "run: $long" "metrics: {m: '^(.*)'}"
    fails_once 'more than the limit of 50000000 cells' 'parse: json' 'run: |' \
        "  echo '{\"a\": [$(repeat 999 '1, ')1]}'; yes '{\"a\": []}' | head -n 50000 || true"
    fails_once 'the cells hold more than the limit of 512 MiB' "run: printf '#%0900000d\\nn\\n' 0; seq 1000" \
        'parse: table' "metrics: {m: '^#(.*)'}"
    fails_once 'this JSON is larger than the limit of 16 MiB' 'parse: json' 'run: |' \
        "  printf '{\"a\": %17000000d}\\n' 1"
    is_sanitized && return
    fails_once 'more than the limit of 10000000 rows' "run: yes 1 | head -n 10000002 || true" 'parse: table'
}

@test "runs that each name other columns can't fill the store's table" {
    spec 'repeats: 2' 'parse: table' 'run: seq -s , -f "c${REPEAT}_%g" 1000; seq -s , 1000'
    run -1 campaign submit --wait
    has "$output" "together name more columns than SQLite's limit"
    same 'done,1 failed,1' "$(sql 'SELECT state, count(*) FROM runs GROUP BY 1')"
    same 1 "$(sql 'SELECT count(*) FROM results_s')"
}

@test "an output that kills each reader is given up, and the other runs go on" {
    spec 'grid: {bytes: [40000000, 1]}' 'run: head -c $bytes /dev/zero; echo v=$bytes' \
        "metrics: {v: 'v=(\\d+)'}"
    campaign submit --once
    eventually workers_have_left 1
    for _ in 1 2 3; do
        run starved_status
        ((status > 128))
    done
    run -1 campaign resume --wait
    has "$output" 'campaign was killed each time that it read this output'
    same 1 "$(exported v)"
    [[ ! -e s.campaign/reading.1 ]]
}

@test "a run that prints without end is stopped, and the next one is unharmed" {
    cap 100
    spec 'grid: {n: [1, 2]}' 'attempts: 1' 'run: if ((n == 1)); then cat /dev/zero; fi; echo v=$n' \
        "metrics: {v: 'v=(\\d+)'}"
    run -1 campaign submit --wait
    has "$output" '512 MiB'
    same 2 "$(exported v)"
    (($(stat -c %s s.campaign/results.db) < 1000000))
}

@test "binary output is read for its metric, and never reaches the terminal or the store raw" {
    local id
    printf 'a\0b \xff\xc0 \e[2J\e]0;title\a \xc2\x9b2J \v\f\b' >noise
    spec 'attempts: 1' 'experiments:' \
        "  good: {run: 'cat noise; echo v=7; cat noise', metrics: {v: 'v=(\\d+)'}}" \
        "  exit: {run: 'cat noise; cat noise >&2; false'}" \
        "  table: {run: 'echo a,b; echo 1,2; cat noise; echo ,x', parse: table}" \
        "  json: {run: 'printf {; tail -c +8 noise', parse: json}" \
        "  check: {run: 'cat noise', metrics: {v: '(.+)'}, check: v = 'x'}"
    run -1 campaign submit --wait
    {
        echo "$output"
        campaign status || true
        sql 'SELECT cause, detail FROM attempts'
        for id in $(sql 'SELECT run_id FROM runs'); do
            campaign show "$id"
        done
    } >shown
    same 7 "$(exported v -e good)"
    has "$(<shown)" 'stderr| a?b ?? ?[2J?]0;title? ?2J ???'
    has "$(<shown)" "line 3 has 'a?b ?? ?[2J"
    same 0 "$(LC_ALL=C grep -ac '[^ -~]' shown)"
}

@test "a key in a run's output, or the name of an imported file, can't steer the terminal either" {
    spec 'repeats: {min: 2, max: 2, metric: t}' 'parse: {format: table, keys: k}' \
        "run: printf 'k t\\na\\033[2J %d\\n' \$REPEAT"
    run -0 campaign submit --wait
    has "$output" 'at k=a?[2J'
    has "$(campaign status)" 'at k=a?[2J'

    mkdir logs
    echo 't' $'\n1' >logs/$'b\e[2J'
    campaign import logs --parse table --match '{name}' --dir old
    has "$(campaign show --dir old "$(exported run_id --dir old)")" 'name: b?[2J'
}
