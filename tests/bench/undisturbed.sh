#!/bin/bash
# A kernel's own result under a worker and a waiting controller, beside the same command by hand.
# Each round also starts it by hand a second time: the two by hand differ by noise alone.

# shellcheck source=tests/bench/common.bash
source "${0%/*}/common.bash"

mkdir undisturbed
cd undisturbed

# shellcheck disable=SC2086
by_hand() {
    mpirun -n 2 $kernel </dev/null | "$result"
}

under_worker() {
    rm -rf s.campaign
    printf 'ranks: 2\nrun: launch %s\n' "$kernel" >s.yaml
    wall_seconds campaign submit s.yaml --scheduler local --wait >/dev/null
    campaign logs "$(sqlite3 s.campaign/results.db 'SELECT run_id FROM runs')" | "$result"
}

# The mean feels every interruption, which the median would hide.
mean_round_trip() {
    awk '$1 == "op" { for (i = 1; i <= NF; i++) if ($i == "mean") column = i }
        $1 == "round-trip" { print $column * 1e6 }' | grep .
}

push_rate() {
    awk '$1 == "push" { print $4 }' | grep .
}

megaflops() {
    awk '$5 == "master" { flops += $3; seconds += $6 } END { print flops / seconds / 1e6 }'
}

# compare LABEL RESULT KERNEL: noise is the factor within which 3 in 4 of the pairs by hand agree.
compare() {
    local result=$2 kernel=$3 round turn noise
    local sides=(under_worker by_hand by_hand) figures=()
    for ((round = 0; round < ${ROUNDS:-9}; round++)); do
        for turn in 0 1 2; do
            figures[(round + turn) % 3]=$("${sides[(round + turn) % 3]}")
        done
        echo "${figures[@]}"
    done >rounds
    noise=$(awk '{ print ($2 > $3 ? $2 / $3 : $3 / $2) }' rounds | sort -g |
        awk '{ v[NR] = $1 } END { print v[int((3 * NR + 3) / 4)] }')
    cut -d ' ' -f 1,2 rounds |
        report "$1" "$(awk "BEGIN { printf \"%.3f\", 1 / $noise }")" "$(printf %.3f "$noise")"
    awk '{ print $3, $2 }' rounds | report "  by hand again" ''
}

scale=${SCALE:-1}
heading worker hand
compare "p2p, mean round trip of 8 B (us)" mean_round_trip "p2p latency --iterations $((2000000 / scale))"
compare "p2p, 1 MiB (MiB/s)" push_rate "p2p bandwidth --seconds $(awk "BEGIN { print 0.4 / $scale }")"
compare "mpiload (Mflop/s)" megaflops "mpiload --fpmin 1e6 --fpmax 1e7 --nmsg $((200 / scale))"
