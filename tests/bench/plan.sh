#!/bin/bash
# `plan`, and a `submit` with nothing new, at a million runs beside a hundred thousand.

# shellcheck source=tests/bench/common.bash
source "${0%/*}/common.bash"

readonly LARGE=$((1000000 / ${SCALE:-1}))
readonly SMALL=$((LARGE / 10))

# Its one job waits in its first run, so that the store stays as it is.
write_spec() {
    cat >"$1.yaml" <<SPEC
job: {scheduler: local, max_jobs: 1}
grid: {a: {from: 1, to: $(($1 / 1000))}, b: {from: 1, to: 1000}}
run: sleep 3600
SPEC
}

# compare LABEL COMMAND...
compare() {
    local round
    for ((round = 0; round < ${ROUNDS:-3}; round++)); do
        echo "$(wall_seconds "${@:2}" "$LARGE.yaml") $(wall_seconds "${@:2}" "$SMALL.yaml")"
    done | report "$1" 0 12
    figure "  peak MB" "$(peak_mb "${@:2}" "$LARGE.yaml")" 100
}

cancel_both() {
    campaign cancel "$LARGE.yaml" && campaign cancel "$SMALL.yaml"
} 2>/dev/null

write_spec "$LARGE"
write_spec "$SMALL"
echo "seconds"
heading "$LARGE" "$SMALL"
compare "plan, before any submit" campaign plan
trap cancel_both EXIT
small=$(wall_seconds campaign submit --once "$SMALL.yaml")
large=$(measured '%e %M' campaign submit --once "$LARGE.yaml")
report "first submit, once" "" <<<"${large% *} $small"
figure "  peak MB" "$((${large#* } * 1024 / 1000000))"
campaign plan "$LARGE.yaml" | grep "$LARGE runs, 0 new" >/dev/null
compare "plan" campaign plan
compare "submit with nothing new" campaign submit --once
