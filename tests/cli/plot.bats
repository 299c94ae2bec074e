#!/usr/bin/env bats
# The key plots, and campaign plot.

load setup
load refusals

# submitted LINE...: a spec of those lines, run to its end.
submitted() {
    spec "$@"
    campaign submit s.yaml --wait 2>/dev/null
}

# tabled KEYS AWK [LINE...]: one run, whose table that program prints.
tabled() {
    awk "BEGIN { $2 }" >rows
    submitted 'run: cat rows' "parse: {format: table, keys: [$1]}" "${@:3}"
}

# block NAME [OPTION...]: the script's lines of data of that name, in all panels, joined by commas.
block() {
    campaign plot --format svg --script "${@:2}" | sed -n "/^\$$1 << END/,/^END/{//!p}" |
        awk '{ for (i = 1; i <= NF; i++) if ($i != "NaN") $i = sprintf("%.5g", $i) } 1' | paste -sd ,
}

# words [OPTION...]: the texts of the SVG, which must be well-formed, joined by spaces.
words() {
    campaign plot -o words.svg "$@" || return
    xmllint --noent --nonet --xpath '//*[local-name() = "text"]//text()' words.svg |
        sed 's/&lt;/</g; s/&gt;/>/g; s/&amp;/\&/g' | tr -s ' \t\n' ' '
}

@test "a wrong plot is refused before anything runs, with its place" {
    local head=('grid: {size: [1, 2]}' "metrics: {rate: '(.)'}")
    refused "s.yaml:3:23: unknown column 'rat' (did you mean 'rate'?)" "${head[@]}" 'plots: [{x: size, y: [rat]}]'
    refused "s.yaml:3:21: unknown name 'sise'" "${head[@]}" 'plots: {x: size, y: sise / 2}'
    refused "unknown name 'rates'" "${head[@]}" 'plots: {x: size, y: rate, where: rates > 1}'
    refused "unknown key 'facets' (did you mean 'facet'?)" "${head[@]}" 'plots: {x: size, y: rate, facets: size}'
    refused "unknown kind 'lines'" "${head[@]}" 'plots: {x: size, y: rate, kind: lines}'
    refused "unknown column 'rte'" "${head[@]}" 'plots: {x: size, y: rate, labels: {rte: speed}}'
    refused "this plot has no 'y'" "${head[@]}" 'plots: {x: size}'
    refused 'one by for its rows' "${head[@]}" 'plots: {x: size, y: rate, kind: heatmap}'
    spec 'grid: {depth: 1}' 'parse: table' 'plots: {x: dept, y: rate}'
    has "$(campaign plan s.yaml 2>&1)" "warning: 'dept' is no parameter (did you mean 'depth'?)"
}

@test "a point is the mean of its runs with summary's interval, however many rows each run has" {
    submitted 'grid: {n: [1, 2]}' 'repeats: 3' 'parse: table' \
        "run: 'echo v; for i in \$(seq \$((REPEAT * REPEAT))); do echo \$((100 * n + REPEAT)); done'"
    same '1 102 99.516 104.48,2 202 199.52 204.48' "$(block series0)"
    same "$(block series0)" "$(campaign summary --format jsonl |
        jq -r '[.mean, .ci_low, .ci_high] | @tsv' | awk '{ printf "%d %.5g %.5g %.5g\n", NR, $1, $2, $3 }' | paste -sd ,)"
    has "$(words)" 'Mean and 95% interval of 3 runs; a run counts as the mean of its rows.'
}

@test "an interval ends at 0 and at 100%" {
    submitted 'repeats: 2' "run: 'echo \$((40 * REPEAT))'" "metrics: {v: {regex: '(.+)', unit: '%'}}" 'grid: {n: 1}'
    same '1 60 0 100' "$(block series0 --x n)"
}

@test "parameters and keys that a plot doesn't name are kept apart, unless it pools them" {
    seq 0 19 | sed '1i k' >keys
    submitted 'grid: {n: [1, 2], mode: [a, bb]}' 'let: {twice: 2 * n}' 'parse: {format: table, keys: k}' \
        'run: cat keys' 'derive: {v: 1000 * length(mode) + 100 * n + k}'
    same '1 1100 NaN NaN,2 1200 NaN NaN' "$(block series0 --x n --y v)"
    same '1 2100 NaN NaN,2 2200 NaN NaN' "$(block series1 --x n --y v)"
    run -0 words --x n --y v
    has "$output" 'mode: a bb'
    has "$output" 'Shows only k = 0, of 20 values'
    has "$output" 'Also varying from point to point: twice.'
    run -0 words --x n --y v --where 'k < 2'
    has "$output" 'k = 1'
    lacks "$output" 'Shows only'
    has "$(block series0 --x n --y v --over mode,k)" '1 1609.5 '
    has "$(words --x n --y v --over mode,k)" 'pooled over mode, k.'
}

@test "changed plots run nothing again, and each experiment draws those that it has columns for" {
    local head=('experiments:' '  build: {run: echo >>ran}'
        "  bench: {grid: {n: [1, 2]}, run: 'echo >>ran; echo v=\$n', metrics: {v: 'v=(.)'}}")
    submitted "${head[@]}" 'plots: {x: n, y: v}'
    submitted "${head[@]}" 'plots: [{x: n, y: v, title: First}, {x: n, y: v, kind: bar, title: Second}]'
    same 3 "$(wc -l <ran)"
    campaign plot -o all/
    same 'bench-1.svg bench-2.svg' "$(cd all && echo *)"
    has "$(words)" First
    has "$(words)" Second
    run -0 words --figure bench-2
    lacks "$output" First
    run -2 campaign plot --figure bench-3
    has "$output" "unknown figure 'bench-3'"
    run -2 campaign plot --y w
    has "$output" "plot 'bench': unknown column 'w'"
}

@test "a column that the output lacks spoils only its own figure" {
    tabled n 'print "n v\n1 5\n2 6"' 'plots: [{x: n, y: vv}, {x: n, y: v}, {x: n, y: v, where: n > 2}]'
    run -2 campaign plot -o all/
    has "$output" "s.yaml:3:9: plot 's-1': unknown column 'vv'"
    has "$output" "plot 's-3': no row is left to plot where n > 2"
    same all/s-2.svg "$(echo all/*)"
}

@test "each medium gets its own kind of file, and the script draws the same by hand" {
    tabled io_kib,op 'print "io_kib op v"; for (k = 4; k <= 4096; k *= 4) print k, "read", k "\n" k, "write", 3 * k'
    campaign plot -o a.png
    campaign plot -o a.pdf
    same PNG "$(head -c 4 a.png | tail -c 3)"
    same %PDF "$(head -c 4 a.pdf)"
    campaign plot -o a.svg
    campaign plot --script -o $'|b\n1.svg' | gnuplot
    cmp a.svg $'|b\n1.svg'
    run -0 campaign plot
    has "$output" 'op:   o read    x write'
    [[ $output =~ 4\ KiB\ +16\ KiB\ +64\ KiB\ +256\ KiB\ +1\ MiB\ +4\ MiB ]]
    ((60 >= $(COLUMNS=60 campaign plot | wc -L)))
    run -2 campaign plot -o a.jpg
    has "$output" "can't tell a format from 'a.jpg'"
    words --bare >bare 2>notes
    lacks "$(<bare)" against
    has "$(<notes)" 'One run for each point'
}

@test "without gnuplot it says what to install, writes nothing, and still prints the script" {
    tabled n 'print "n v\n1 5\n2 6"'
    PATH=$CAMPAIGN_BUILD/bin campaign plot --script >script
    grep -q '^plot ' script
    run -3 env PATH=/nowhere "$CAMPAIGN_BUILD/bin/campaign" plot -o all/
    has "$output" 'Debian: gnuplot-nox'
    [[ ! -e all ]]
}

# shellcheck disable=SC2016,SC1003 # nothing here is to be expanded
@test "values stay text in gnuplot and in its SVG, as ticks, series, panels and titles" {
    local values=('<script>x</script>' '`touch ran`' '";system("touch ran")#' "it's @a" 'a_b^c{d}' '100%s %n'
        'b\101\n\' '&#x41;]]>&lt;' $'two\nlines' '"1\U+221E é') value use
    jq -n '{grid: {v: $ARGS.positional, n: 1}, run: "echo 7", metrics: {m: "(7)"},
        plots: {x: "v", y: "m", title: "`touch ran` <b>\"@_", labels: {m: "`touch ran` (<i>%d)"}}}' \
        --args "${values[@]}" >s.json
    campaign submit s.json --wait 2>/dev/null
    for use in '' '--x n --by v' '--x n --facet v' '--x v --by v --kind heatmap'; do
        # shellcheck disable=SC2086
        run -0 words $use
        for value in "${values[@]}"; do
            has "$output" "${value//$'\n'/\\n}"
        done
        lacks "$(<words.svg)" '<script'
    done
    has "$(words)" '`touch ran` <b>"@_'
    has "$(words)" '`touch ran` (<i>%d)'
    has "$(campaign plot --x n --by v)" '`touch ran`'
    campaign plot -o a.png
    [[ ! -e ran ]]
}

@test "a large scatter plot is thinned, says so, and keeps its outliers" {
    tabled n 'srand(1); print "n t"; for (i = 1; i <= 30000; i++) { n = int(10 ^ (5 * rand())); print n, n * (1 + rand()) }
        print "7 700\n30000 3000"'
    same '7 700,30000 3000' "$(block outliers0 --log xy)"
    run -0 words --log xy
    has "$output" 'neighbours: 2 of 30002.'
    has "$output" 'Thinned from 30002 points'
    (($(wc -c <words.svg) < 1000000))
}

@test "a long line keeps its spikes, and counts what it can't draw" {
    tabled n 'print "n,t\n0,5\n8001,"; for (n = 1; n <= 8000; n++) print n "," (n == 4321 ? 999 : n == 77 ? 1 : n == 9 ? 0 : 50 + n % 7)'
    run -0 block series0 --x n --log y
    has "$output" ',4321 999 '
    has "$output" ',77 1 '
    run -0 words --x n --log y
    has "$output" 'Thinned from 8000 points'
    has "$output" 'left out: 1.'
    has "$output" 'Rows without a number for t: 1 of 8002.'
}

@test "a matrix of pairs is mirrored, and a large one shows the worst of each block" {
    tabled a,b 'print "a b rate"; for (i = 1; i <= 100; i++) for (k = i + 1; k <= 100; k++) print "n" i, "n" k, i == 3 && k == 10 ? 7 : 90' \
        'plots: {kind: heatmap, x: a, y: b, by: rate, symmetric: true}'
    same '2 9,9 2' "$(block cells --where "regexp('^n(.|10)\$', b)" | tr , '\n' | awk '$5 == 7 { print $1, $2 }' | paste -sd ,)"
    same '2.5 8.5,8.5 2.5' "$(block cells | tr , '\n' | awk '$5 == 7 { print $1, $2 }' | paste -sd ,)"
    has "$(words)" 'the worst of up to 2 x 2. The lowest rate is at n3, n10.'
}

@test "constant, huge, tiny and negative values, and a lone row, are all drawn" {
    tabled n 'print "n same zero huge tiny minus\n0 5 0 1e30 1e-30 -4\n1 5 0 3e30 2e-30 -9\n1000 5 0 2e33 5e-28 3"'
    local kind
    for kind in line scatter bar; do
        has "$(words --x n --y same,zero,huge,tiny,minus --kind $kind --log none)" '2×10³³'
        has "$(words --x n --y same,zero,huge,tiny,minus --kind $kind --log xy)" '10⁻³⁰'
    done
    has "$(campaign plot --where 'n = 1')" 'against repeat'
}
