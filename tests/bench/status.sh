#!/bin/bash
# Milliseconds for `status` of a million runs, half done, against that of a thousand and signac-flow's.
# shellcheck source=tests/bench/reading.bash
source "${0%/*}/reading.bash"
# shellcheck source=tests/bench/signac.bash
source "${0%/*}/signac.bash"

runs=$((1000000 / SCALE)) few_runs=1000 calls=20

repeat_status() {
    for ((call = 0; call < calls; call++)); do
        campaign status "$1/s.yaml" || return
    done
}

# time_status FOLDER RUNS: each folder has a cluster of its own.
time_status() {
    local PATH=$PWD/$1/simulated/bin:$PATH seconds
    seconds=$(wall_seconds repeat_status "$1")
    campaign status "$1/s.yaml" >shown
    grep -q "^Tag default: $(($2 / 2)) done, $(($2 / 2)) queued" shown || { cat shown >&2 && return 1; }
    awk "BEGIN { print 1000 * $seconds / $calls }"
}

many() {
    time_status many "$runs"
}

few() {
    time_status few "$few_runs"
}

# With no PATH, flow finds no scheduler to ask.
signac_flow() {
    local seconds
    seconds=$(cd peer && wall_seconds env PATH=/nonexistent "$python" project.py status)
    awk "BEGIN { print 1000 * $seconds }"
}

fill_peer() (
    mkdir peer && cd peer
    signac_project "$few_runs"
    printf '%s/out\n' workspace/*/ | sed -n '1~2p' | xargs touch
    env PATH=/nonexistent "$python" project.py status 2>/dev/null | grep "^echo  *$((few_runs / 2)) " >/dev/null
)

controllers=()

start_controller() {
    PATH=$PWD/$1/simulated/bin:$PATH campaign resume --serve --dir "$1/s.campaign" &
    controllers+=($!)
    until [[ -d $1/s.campaign/controller ]]; do
        kill -0 $!
        sleep 0.1
    done
}

clean_up() {
    ((!${#controllers[@]})) || kill "${controllers[@]}"
    wait
    rm -rf few many peer
}

trap clean_up EXIT
mkdir few many
(cd few && fill_store s "$few_runs" 1 0 2 1)
(cd many && fill_store s "$runs" 1 0 $((runs / 1000)) $((runs / 2000)))

has_peer=false
if has_signac; then
    has_peer=true
    fill_peer
fi

# measure SITUATION
measure() {
    heading "$runs runs" "$few_runs"
    in_turns 5 many few | report "ms for status $1" 0 2
    "$has_peer" || return 0
    heading "signac-flow" "$runs runs"
    in_turns 5 signac_flow many | report "ms for status $1" 50
}

# With no controller, status also asks the scheduler, here a shell script, and stores its answer.
measure "with no controller"
start_controller few
start_controller many
measure "beside a controller"
