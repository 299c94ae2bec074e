#!/bin/bash
# Time and size of the report of a million rows, of a million points, and of 10,000 hosts.

# shellcheck source=tests/bench/common.bash
source "${0%/*}/common.bash"

# measure LABEL ARGUMENT...
measure() {
    cost "$1" campaign report -o page.html "${@:2}"
    printf '%8s KiB of HTML\n' $(($(wc -c <page.html) / 1024))
}

cat >rows.yaml <<'END'
vars: {factor: 1}
grid: {mode: [1, 2]}
repeats: 5
profiles: {points: {grid: {mode: {from: 1, to: 10}}, repeats: 1}}
run: |
  awk -v seed="$mode$REPEAT" -v factor="$factor" 'BEGIN { srand(seed); print "bytes time rate"
  for (n = 1; n <= 100000; n++) { t = factor * (1e-6 + n * 1e-10) * (1 + rand()); print n, t, n / t } }'
parse: {format: table, keys: bytes}
columns: {time: {unit: s, better: lower}, rate: {unit: B/s, better: higher}}
END
campaign submit rows.yaml --scheduler local --wait --tag a 2>/dev/null
measure 'a million rows, of 200,000 points and keys' rows.yaml
campaign submit rows.yaml --scheduler local --wait --tag b --set factor=3 2>/dev/null
measure 'the same, compared with a second million' rows.yaml a b
campaign submit rows.yaml --profile points --scheduler local --wait 2>/dev/null
measure 'a million rows, each its own point and key' rows.yaml

cat >fleet.yaml <<'END'
hosts: {list: 'n[00001-10000]', batch: 50, judge: {metric: rate, between: [a, b], better: higher}}
run: |
  awk 'BEGIN { srand(ENVIRON["BATCH"]); print "a b rate"; n = split(ENVIRON["HOSTS"], h, ",")
  for (i = 1; i < n; i++) for (k = i + 1; k <= n; k++)
  print h[i], h[k], (h[i] ~ /77$/ || h[k] ~ /77$/ ? 50 : 100) + rand() }'
parse: {format: table, keys: [a, b]}
END
campaign submit fleet.yaml --scheduler local --wait -j 2 2>/dev/null || (($? == 1))
measure '10,000 hosts with 245,000 links' fleet.yaml
