#!/bin/bash
# Time and size of figures of a million rows.

# shellcheck source=tests/bench/common.bash
source "${0%/*}/common.bash"

cat >s.yaml <<'END'
grid: {mode: [1, 2]}
repeats: 5
run: |
  awk -v seed="$mode$REPEAT" -v mode="$mode" 'BEGIN { srand(seed); print "bytes time start"
  for (i = 0; i < 100000; i++) { n = int(10 ^ (1 + 5 * rand()))
  print n, mode * (1e-6 + n * 1e-10) * (1 + rand()) * (rand() < 1e-4 ? 100 : 1), REPEAT + i * 1e-5 + rand() } }'
parse: {format: table, keys: bytes}
columns: {time: {unit: s, better: lower}}
END
campaign submit s.yaml --scheduler local --wait

measure() {
    cost "plot $*" campaign plot -o figure.svg "$@"
    printf '%8s KiB of SVG\n' $(($(wc -c <figure.svg) / 1024))
}

measure
measure --x bytes --y time --kind line
measure --x start --y time --over bytes
