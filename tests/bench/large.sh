#!/bin/bash
# Time and memory of work at the limits: many imported logs, the largest grid, the largest output.

# shellcheck source=tests/bench/common.bash
source "${0%/*}/common.bash"

readonly OUTPUT_BYTES=$((255 << 20))

measure() {
    cost "$@"
    echo
}

# read_output LABEL SPEC_LINE: reads what a run has printed, which is the file `printed`.
read_output() {
    rm -rf output.campaign
    printf '%s\n' 'run: cat printed' "$2" >output.yaml
    campaign submit output.yaml --scheduler local -j 1 --once >/dev/null 2>&1
    until workers_have_left output.campaign 1; do sleep 0.2; done
    measure "$1" campaign resume output.yaml --wait
}

mkdir logs
awk 'BEGIN {
    for (i = 1; i <= 10000; i++) {
        print "size latency" >(path = "logs/" i)
        for (power = 0; power < 23; power++) print 2 ^ power, 10 * rand() >path
        close(path)
    }
}'
measure 'import of 10,000 tables of 23 rows' campaign import logs --parse table --match '{i}'
measure 'the same once more' campaign import logs --parse table --match '{i}'

printf '%s\n' 'grid: {i: {from: 1, to: 20000000}}' 'where: i % 2 = 0' 'repeats: 3' 'run: echo' >grid.yaml
measure 'plan refusing 30,000,000 runs' \
    bash -c 'campaign plan grid.yaml --scheduler local 2>&1 | grep "past the limit"'

{ yes 'step done, residual below the tolerance' || true; } | head -c "$OUTPUT_BYTES" >printed
printf '\nrate 1.5 MB/s\n' >>printed
read_output 'a log, and a regex that begins with a word' "metrics: {rate: 'rate (\S+) MB/s'}"
read_output 'a log, and a regex that begins with anything' "metrics: {rate: '(\S+) MB/s'}"

awk -v most="$OUTPUT_BYTES" 'BEGIN {
    print "n op size latency rate"
    while (bytes < most) {
        print line = sprintf("%d read 4096 %.4f %.1f", ++n, 10 * rand(), 9000 * rand())
        bytes += length(line) + 1
    }
}' >printed
read_output "a table of $(($(wc -l <printed) - 1)) rows" 'parse: table'
