#!/bin/bash
# What the bats files share, with or without the cluster.

bats_require_minimum_version 1.7.0

SOURCE_ROOT=$(cd "${BASH_SOURCE[0]%/*}/.." && pwd)
CAMPAIGN_BUILD=${CAMPAIGN_BUILD:-$SOURCE_ROOT/build}

# same EXPECTED ACTUAL
same() {
    [[ $1 == "$2" ]] && return
    printf 'expected:\n%s\nactual:\n%s\n' "$1" "$2" >&2
    return 1
}

# has TEXT PART
has() {
    [[ $1 == *"$2"* ]] && return
    printf 'expected to find:\n%s\nin:\n%s\n' "$2" "$1" >&2
    return 1
}

# lacks TEXT PART
lacks() {
    [[ $1 != *"$2"* ]] && return
    printf 'expected not to find:\n%s\nin:\n%s\n' "$2" "$1" >&2
    return 1
}

# eventually COMMAND...: waits until it succeeds, for two minutes at most. The pauses grow, or the
# asking would take the processor from what is waited for.
eventually() {
    local deadline=$((SECONDS + 120)) pause_ms=50
    until "$@"; do
        if ((SECONDS > deadline)); then
            echo "never came true: $*" >&2
            return 1
        fi
        sleep "${pause_ms}e-3"
        pause_ms=$((pause_ms < 600 ? pause_ms * 4 / 3 : pause_ms))
    done
}

# The rows of a query, without the header, joined by spaces.
sql() {
    campaign query --raw "$@" | tail -n +2 | paste -sd ' '
}

# picked NAMES: those members (a,b) of each line of JSON, with lines joined by spaces.
picked() {
    jq -r --arg names "$1" '[.[$names | split(",")[]] | . // "" | tostring] | join(",")' |
        paste -sd ' '
}

# exported NAMES [OPTION...]: those columns (a,b) of the export, with rows joined by spaces.
exported() {
    campaign export --format jsonl "${@:2}" 2>/dev/null | picked "$1"
}

# runs_are STATE COUNT. What is asked again and again does without jq, which is slow to start.
runs_are() {
    [[ $(campaign status --json) =~ \"runs\":\ \{[^}]*\"$1\":\ $2[,}] ]]
}

is_finished() {
    [[ $(campaign status --json) == *'"finished": true'* ]]
}

status_has() {
    [[ $(campaign status) == *"$1"* ]]
}

caveats() {
    campaign status --json | jq -r '.caveats[]'
}

has_no_caveat() {
    same '[]' "$(campaign status --json | jq -c .caveats)"
}

# verdicts [COLUMNS [OPTION]]: "n1,bad n2,good ..."
verdicts() {
    campaign hosts --format csv "${@:2}" 2>/dev/null | tail -n +2 | cut -d , -f "${1:-2,3}" | paste -sd ' '
}

# spec LINE...: writes s.yaml, with a command unless the lines have one.
spec() {
    printf '%s\n' "$@" >s.yaml
    [[ $* == *run:* ]] || echo 'run: touch ran' >>s.yaml
}

# write_script NAME LINE...
write_script() {
    printf '%s\n' '#!/bin/bash' "${@:2}" >"$1"
    chmod +x "$1"
}

# Each run notes its start, then waits until the file `go` exists.
write_gated_spec() {
    cat >s.yaml <<EOF
grid: {i: $1}
run: |
  echo "\$i" >>started
  echo "waiting \$i"
  until [[ -e go ]]; do sleep 0.05; done
  echo "v: \$i"
metrics: {v: 'v: (\d+)'}
EOF
}

has_started() {
    [[ -e started && $(wc -l <started) -ge $1 ]]
}

# workers_have_left COUNT: by their journals, as a command would make a pass.
workers_have_left() {
    (($(cat s.campaign/jobs/*/*.journal 2>/dev/null | grep -c '"bye"') >= $1))
}

# is_gone PID: a zombie counts as gone.
is_gone() {
    [[ $1 && $(ps -o stat= -p "$1") != [!Z]* ]]
}

is_sanitized() {
    grep -q __asan_init "$CAMPAIGN_BUILD/bin/campaign"
}

# Open MPI leaks, and LeakSanitizer can't work under strace.
ignore_leaks() {
    export ASAN_OPTIONS=${ASAN_OPTIONS:+$ASAN_OPTIONS:}detect_leaks=0
}
