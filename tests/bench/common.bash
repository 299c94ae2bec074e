#!/bin/bash
# What the benchmarks share. Each runs in an empty folder, with the kernels on PATH.
set -euo pipefail
shopt -s inherit_errexit

# Of the numbers on standard input.
median() {
    sort -g | awk '{ v[NR] = $1 } END { print (v[int((NR + 1) / 2)] + v[int(NR / 2) + 1]) / 2 }'
}

# measured FORMAT COMMAND...: what GNU time makes of it. Its output is shown only if it fails.
measured() {
    command time -o measured.time -f "$1" "${@:2}" >/dev/null 2>measured.log ||
        { cat measured.log >&2 && return 1; }
    cat measured.time
}

peak_mb() {
    measured %M "$@" | awk '{ print $1 * 1024 / 1e6 }'
}

# GNU time counts only hundredths.
wall_seconds() {
    local start=$EPOCHREALTIME
    "$@" >/dev/null 2>measured.log || { cat measured.log >&2 && return 1; }
    awk -v start="$start" -v end="$EPOCHREALTIME" 'BEGIN { print end - start }'
}

# in_turns USUAL_ROUNDS OURS THEIRS [ARGUMENT...]: a line for each round, with what these two
# functions print. They take turns to go first, and can read `round`.
in_turns() {
    local round ours theirs
    for ((round = 0; round < ${ROUNDS:-$1}; round++)); do
        ((round % 2)) || ours=$("$2" "${@:4}")
        theirs=$("$3" "${@:4}")
        ((round % 2 == 0)) || ours=$("$2" "${@:4}")
        echo "$ours $theirs"
    done
}

# expect_lines COUNT COMMAND...: so that no time is given for work that was not done.
expect_lines() {
    local lines
    lines=$("${@:2}" | wc -l)
    ((lines == $1)) || { echo "${*:2} gave $lines lines, not $1" >&2 && return 1; }
}

# heading SUBJECT BASELINE
heading() {
    printf '%-40s %12s %12s %7s %13s  %s\n' "$1 against $2" "$1" "$2" ratio range target
}

# report LABEL LEAST [MOST]: reads a line "OURS THEIRS" for each round. The ratio is the median of
# the rounds' own ratios, so that a slow minute, which both sides meet, cancels out.
report() {
    local rounds ratios
    rounds=$(cat)
    awk 'NF != 2 { exit 1 }' <<<"$rounds" || { echo "$1: a round failed" >&2 && return 1; }
    ratios=$(awk '{ print $1 / $2 }' <<<"$rounds" | sort -g)
    awk -v label="$1" -v least="$2" -v most="${3-}" -v ratio="$(median <<<"$ratios")" \
        -v ours="$(awk '{ print $1 }' <<<"$rounds" | median)" \
        -v theirs="$(awk '{ print $2 }' <<<"$rounds" | median)" \
        -v low="$(head -n 1 <<<"$ratios")" -v high="$(tail -n 1 <<<"$ratios")" 'BEGIN {
        is_met = ratio >= least && (most == "" || ratio <= most)
        target = least == "" ? "" : most == "" ? least " or more" : least ? least " to " most : "at most " most
        printf "%-40s %12.5g %12.5g %7.3f %6.2f-%-6.2f  %s\n", label, ours, theirs, ratio, low, high,
            least == "" ? "" : target (is_met ? ": met" : ": MISSED")
    }'
}

# figure LABEL VALUE [MOST]: for what has no baseline.
figure() {
    [[ $2 ]] || { echo "$1: it could not be measured" >&2 && return 1; }
    awk -v label="$1" -v value="$2" -v most="${3-}" 'BEGIN {
        printf "%-40s %12.7g %34s  %s\n", label, value, "",
            most == "" ? "" : "at most " most (value <= most ? ": met" : ": MISSED")
    }'
}

# cost LABEL COMMAND...: prints its CPU time and peak memory, without a line end.
cost() {
    measured '%U %S %M' "${@:2}" |
        awk -v label="$1" '{ printf "%-56s %7.1f s of CPU %7.0f MB", label, $1 + $2, $3 * 1024 / 1e6 }'
}

# workers_have_left STATE_FOLDER COUNT: by their journals, as a command would read what they left.
workers_have_left() {
    [[ $(cat "$1"/jobs/*/*.journal 2>/dev/null | grep -c '"event":"bye"') == "$2" ]]
}
