#!/usr/bin/env bats
# Formats, bundled and the user's own, and what `columns` says of the results.
# shellcheck disable=SC2016  # specs hold $names

load setup

# refused WORDS LINE...: a format file of those lines stops `plan`.
refused() {
    printf '%s\n' "${@:2}" >f.yaml
    run -2 campaign plan s.yaml
    has "$output" "$1"
}

@test "real mpstat gives the same columns as text and as JSON, also when it is interrupted" {
    cat >s.yaml <<'EOF'
parse: mpstat
check: idle between 0 and 100
experiments:
  once:
    grid: {options: [-u, -A, -T -P ALL, -o JSON, -A -o JSON]}
    run: mpstat $options
  stopped:
    grid: {options: [-u, -o JSON]}
    run: |
      set -m
      mpstat $options 1 >"out$options" &
      until grep -qs '[" ]all[" ]' "out$options"; do sleep 0.05; done
      kill -INT $!
      wait
      cat "out$options"
EOF
    campaign submit s.yaml --wait
    same '5' "$(sql "SELECT count(*) FROM results_once WHERE cpu = 'all' AND gnice >= 0")"
    same $((3 * $(grep -c '^cpu[0-9]' /proc/stat))) "$(sql "SELECT count(*) FROM results_once WHERE cpu <> 'all'")"
    grep -q ^Average out-u
    same "$(awk '/^[0-9].* all / {print $NF}' out-u)" \
        "$(campaign export -e stopped --where "options = '-u'" | awk -F, 'NR > 1 {print $15}')"
    same "$(grep -c idle 'out-o JSON')" "$(sql "SELECT count(idle) FROM results_stopped WHERE options <> '-u'")"
}

@test "the public samples of mpstat and margo give their known values and faults" {
    use_public_samples
    ln -s "$SAMPLES" samples
    spec 'attempts: 1' 'run: cat samples/$file' 'experiments:' \
        '  mpstat: {parse: mpstat, grid: {file: [mpstat/centos7-12h.txt, mpstat/centos7-A-2-5.txt, mpstat/pkb.json, mpstat/ubuntu18-A.txt]}}' \
        '  margo: {parse: margo, grid: {file: [margo/bw-summit-segv.txt, margo/lat-summit-segv.txt]}}'
    run -1 campaign submit s.yaml --wait
    same '1 10 6 2' "$(sql 'SELECT count(*) FROM results_mpstat GROUP BY file ORDER BY file')"
    same '0.23,99.39 0.00,99.50 50.01,49.98 26.15,29.09' \
        "$(campaign export -e mpstat | awk -F, '$5 == "all" && !seen[$2]++ {print $6 "," $15}' | paste -sd ' ')"
    run -0 sql 'SELECT detail FROM attempts'
    has "$output" 'line 2: the program crashed'
    has "$output" 'line 3: the row has 8 fields, but the header on line 2 has 9'
}

# cell_of CSV SELECTOR METRIC: what EXPECTED.tsv calls so, in the first row that the selector fits.
cell_of() {
    local -A names=(
        [result]='' [table]=table_number [N]=n [bytes]=size [sample]=''
        [time_s]=time [t_us]=t [t_avg_us]=t_avg [Msg_per_s]=message_rate [Mbytes_per_s]=bandwidth
        [busbw_GBps]=busbw [avg_busbw_GBps]=avg_busbw [bw_KiBps]=bw [latency_us]=latency [avg_latency_us]=latency
        [max_latency_us]=max_latency [bandwidth_MBps]=bandwidth [overall_us]=overall [overlap_pct]=overlap
        [messages_per_s]=message_rate [best_rate_MBps]=rate [rate_GiBps]=rate_gib [usr_pct]=usr [idle_pct]=idle
    )
    local column=${names[$3]-$3} terms term name tests=''
    IFS=, read -ra terms <<<"$2"
    for term in "${terms[@]}"; do
        name=${term%%=*}
        case $term in
            read | write) column=${term}_$column ;;
            *=*) [[ -z ${names[$name]-$name} ]] || tests+="${names[$name]-$name}=${term#*=};" ;;
            Copy | Triad) tests+="kernel=$term;" ;;
            [A-Z]*) tests+="benchmark=$term;" ;;
        esac
    done
    awk -F, -v column="$column" -v tests="$tests" '
        NR == 1 {for (i = 1; i <= NF; i++) at[$i] = i; count = split(tests, words, /[=;]/); next}
        {for (i = 1; i < count; i += 2) if ($at[words[i]] != words[i + 1]) next; print $at[column]; exit}' <<<"$1"
}

@test "every known fact of the public samples is found, and the failed ones are refused with their cause" {
    use_public_samples
    local -A causes=(
        [fio/vc-verify-error.txt]='line 1: the data did not verify'
        [fio/vc-with-error.txt]='line 1: a job failed'
        [margo/bw-summit-segv.txt]='line 2: the program crashed'
        [margo/lat-summit-segv.txt]='line 3: the row has 8 fields'
        [osu/lat-cuda-5.8-errors.txt]='line 3: Flux ended the program'
        [stream/msft-variant.txt]='line 14: the row has 7 fields'
    )
    local file rows selector metric value csv cause outcome last_file='' facts=0
    while IFS=$'\t' read -r file rows selector metric value; do
        echo "$file $selector $metric"
        if [[ $file != "$last_file" ]]; then
            outcome=0 cause=${causes[$file]-} last_file=$file
            csv=$(campaign parse "${file%%/*}" "$SAMPLES/$file" 2>said) || outcome=$?
            same $((${#cause} > 0)) "$outcome"
            has "$(<said)" "$cause"
            same "$rows" "$(sed 1d <<<"$csv" | wc -l)"
        fi
        if [[ $metric == status ]]; then
            same 1 "$outcome"
        elif [[ $selector == average,* ]]; then
            # mpstat's own averages are no rows; they are the mean of those that are.
            same "$value" "$(awk -F, '$2 == "all" {sum += $NF; n++} END {printf "%.2f", sum / n}' <<<"$csv")"
        else
            same "$value" "$(cell_of "$csv" "$selector" "$metric")"
        fi
        facts=$((facts + 1))
    done < <(grep -v -e ^hosts/ -e $'^file\t' "$SAMPLES/EXPECTED.tsv")
    ((facts > 60))
}

@test "real fio is read in each kind of its JSON, and its text is refused with the remedy" {
    local job=(fio --name=j --filename=data --size=64k --bs=8k --bs=4k --rw=write) kind
    for kind in json json+ normal,json; do
        "${job[@]}" --output-format=$kind >out
        same "$(grep -m2 '"bw" :' out | tail -1 | tr -dc 0-9)" "$(cell_of "$(campaign parse fio out)" job=j,write bw)"
    done
    "${job[@]}" >out
    run -1 campaign parse fio out
    has "$output" 'run fio with --output-format=json'
}

@test "a run that its benchmark calls wrong is not tried again, and only export --failed has its rows" {
    printf '%s\n' 'T/V N NB P Q Time Gflops' 'WR11C2R4 900 32 1 1 0.25 2.0e+00' '||Ax-b||_oo= 99.5 ...... FAILED' >out
    spec 'run: cat out' 'parse: hpl' 'derive: {twice: 2 * n}'
    run -1 campaign submit s.yaml --wait
    same 'rejected' "$(sql 'SELECT outcome FROM attempts')"
    has "$(sql 'SELECT detail FROM attempts')" 'line 3: the residual check failed'
    run -0 campaign export
    lacks "$output" WR11C2R4
    has "$(campaign export --failed)" '99.5,FAILED,1800'
}

@test "a format brings keys, units and directions, and columns overrides them without a new job" {
    printf '%s\n' '#myrank partnersrank lengt abstime s_or_m time' '0 1 40 0.5 m 0.25' >out
    local keys=('grid: {rank: 3}' 'run: cat out' 'parse: mpiload' 'derive: {rate: length / time}')
    local query='SELECT name, role, is_key, is_metric, unit, better FROM columns'
    spec "${keys[@]}"
    campaign submit s.yaml --wait
    same 'rank,parameter,0,0,, rank_out,parsed,0,0,, partner,parsed,0,0,, length,parsed,1,0,, abstime,parsed,0,0,s, role,parsed,1,0,, time,parsed,0,1,s,lower rate,derived,0,1,,' \
        "$(sql "$query")"
    spec "${keys[@]}" 'columns: {rate: {unit: B/s, better: higher}, time: {metric: false}, rank_out: {metric: true}}'
    campaign submit s.yaml --wait
    same 'rank_out,parsed,0,1,, time,parsed,0,0,s,lower rate,derived,0,1,B/s,higher' \
        "$(sql "$query WHERE name IN ('rate', 'time', 'rank_out')")"
    spec "${keys[@]}" 'columns: {host: {metric: false}}'
    run -2 campaign submit s.yaml --wait
    has "$output" "the output has no column 'host'"
    same 1 "$(sql 'SELECT count(*) FROM jobs')"
}

@test "a user's format file is found beside the spec, and a change in it reads the output again" {
    mkdir -p lab/formats
    printf '%s\n' 'run: echo "[1] size=4 rate=2,5MB/s errors=0 mode=fast"' 'parse: formats/mine.yaml' >lab/s.yaml
    printf '%s\r\n' "labels: {row: size=, label: '(\\w+)='}" 'keys: size' 'columns:' '  size: {}' \
        "  speed: {label: rate, value: '^(.+)MB/s', unit: MB/s}" >lab/formats/mine.yaml
    campaign submit lab/s.yaml --wait
    cd lab
    same '4,2.5,' "$(exported size,speed,mode)"
    echo 'other_columns: true' >>formats/mine.yaml
    campaign submit s.yaml --wait
    rm formats/mine.yaml
    same '4,2.5,fast' "$(exported size,speed,mode)"
    same 1 "$(sql 'SELECT count(*) FROM attempts')"
}

@test "a faulty format file is refused by plan, with its place" {
    spec 'run: hostname' 'parse: f.yaml'
    local table='table: {header: a, row: b}'
    refused "f.yaml:1:1: unknown key 'tabel' (did you mean 'table'?)" 'tabel: {}'
    refused "f.yaml:1:1: this format says nowhere how to find rows; add 'table'" 'columns: {a: {}}'
    refused "f.yaml:1:8: 'table' needs 'row'" 'table: {header: a}'
    refused "f.yaml:1:19: bad regex" 'table: {header: a(, row: b}'
    refused "f.yaml:1:25: 'label' needs one ( ) around the name" 'labels: {row: a, label: b}'
    refused "f.yaml:1:1: this format has no column" "$table"
    refused "f.yaml:2:11: 'MB/s' can't be a column's name" "$table" 'columns: {MB/s: {}}'
    refused "f.yaml:2:22: 'value' needs one ( )" "$table" 'columns: {a: {value: x}}'
    refused "f.yaml:2:21: 'text' must be true or false" "$table" 'columns: {a: {text: x}}'
    refused "f.yaml:3:7: unknown column 'sise' (did you mean 'size'?)" "$table" 'columns: {size: {}}' 'keys: sise'
    refused "f.yaml:1:8: 'lines' needs 'forms'" 'lines: {row: a}'
    refused "f.yaml:2:16: bad regex" "$table" 'context: [a, b(]'
    refused "f.yaml:2:14: 'end' needs 'after'" "$table" 'needs: {end: {line: a}}'
    refused "f.yaml:1:8: 'summary' needs 'join'" 'table: {header: a, row: b, summary: c}'
    refused "f.yaml:1:34: unknown column 'b'" 'table: {header: a, row: b, join: b}' 'columns: {a: {}}'
    refused "f.yaml:2:27: 'scale' needs a number" "$table" 'columns: {a: {scale: {kB: 1k}}}'
    refused "f.yaml:2:6: unknown part 'launch_nose' (did you mean 'launch_noise'?)" "$table" 'use: launch_nose'
    refused "f.yaml:2:6: unknown part 'open_mpi' (known here: launch_" "$table" 'use: open_mpi'

    spec 'run: hostname' 'parse: gdsoi'
    refused "s.yaml:2:8: unknown format 'gdsoi' (did you mean 'gdsio'?)"
}
