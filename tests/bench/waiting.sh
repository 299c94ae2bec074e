#!/bin/bash
# What a controller costs the login node while 1,000 jobs are queued on the simulated Slurm.
# The scheduler's own commands are not counted.
# shellcheck source=tests/bench/common.bash
source "${0%/*}/common.bash"
# shellcheck source=tests/simulated/simulated.bash
source "${0%/*}/../simulated/simulated.bash"

jobs=$((1000 / ${SCALE:-1}))
passes=$((10000 / ${SCALE:-1}))

cpu_nanoseconds() {
    cat /proc/"$1"/task/*/schedstat | awk '{ sum += $1 } END { printf "%.0f\n", sum }'
}

# core_share PID: in percent, over a minute of real time with one poll in it, as every minute has.
core_share() {
    local polls before used
    polls=$(simulated_calls squeue) before=$(cpu_nanoseconds "$1")
    sleep 60
    used=$(($(cpu_nanoseconds "$1") - before))
    [[ $(simulated_calls squeue) == $((polls + 1)) && $(squeue | grep -c PENDING) == "$jobs" ]]
    awk "BEGIN { print $used / 6e8 }"
}

# watch_minutes LABEL SPEC...
watch_minutes() (
    mkdir "$2" && cd "$2"
    simulated_start $((2 * jobs))
    "${@:2}" >s.yaml
    campaign submit s.yaml --once 2>/dev/null
    campaign resume s.yaml 2>/dev/null
    pid=$(basename s.campaign/controller/* | cut -d . -f 1)
    trap 'kill "$pid"' EXIT
    sleep 20
    for ((round = 0; round < ${ROUNDS:-5}; round++)); do
        core_share "$pid"
    done >shares
    figure "$1: % of a core" "$(median <shares)" 0.1
    figure "  in the worst minute" "$(sort -g shares | tail -n 1)"
    figure "$1: peak MB" "$(awk '/^VmHWM/ { print $2 * 1024 / 1e6 }' "/proc/$pid/status")" 20
)

highest_mb() {
    awk '$1 > most { most = $1 } END { print most * 1024 / 1e6 }'
}

# The heap comes and goes with each poll, so it is the highest of many samples that tells.
watch_growth() (
    mkdir growth && cd growth
    simulated_start
    simulated_spec "$jobs" "$jobs" | sed 's/max_jobs/poll: 30m, &/' >s.yaml
    campaign submit s.yaml --once 2>/dev/null
    HURRY_MEMORY=$PWD/memory hurried "$passes" s.campaign
    [[ $(wc -l <memory) == $((passes / 100)) ]]
    heading 'last half' 'first half'
    echo "$(tail -n $((passes / 200)) memory | highest_mb) $(head -n $((passes / 200)) memory | highest_mb)" |
        report "MB over $passes passes" 0 1.01
)

# count_calls FINISHED_JOBS RUNS_IN_EACH: of one array, in which 100 more jobs still wait.
count_calls() {
    local all=$(($1 + jobs / 10))
    simulated_start
    simulated_spec $((all * $2)) "$all" >calls.yaml
    campaign submit calls.yaml --once 2>/dev/null
    (($1 == 0)) || simulated_play "$1"
    campaign resume calls.yaml --once
    idle_calls calls.campaign
    rm -r calls.campaign
}

echo "a controller that waits for $jobs jobs"
watch_minutes 'one array' simulated_spec $((100 * jobs)) "$jobs" >array.txt &
array=$!
watch_minutes 'host batches' simulated_host_spec $((2 * jobs)) 2 >batches.txt &
batches=$!
watch_growth >growth.txt
wait "$array"
wait "$batches"
cat array.txt batches.txt growth.txt

read -r calls syncs <<<"$(count_calls 0 1)"
read -r later_calls later_syncs <<<"$(count_calls $((jobs * 9 / 10)) 100)"
echo "an idle pass with its poll, after $((jobs * 9 / 10)) jobs of 100 runs and before any"
heading after before
echo "$later_calls $calls" | report 'metadata calls' 0 1
echo "$later_syncs $syncs" | report 'syncs' 0 1
