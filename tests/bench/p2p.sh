#!/bin/bash
# p2p beside NetPIPE, through shared memory and through TCP.
# ROUNDS sets the rounds of each case, and CASES is a regex that picks cases by their labels.
#
# NetPIPE reports the best of three trials, so the best of three is taken from p2p too.

# shellcheck source=tests/bench/common.bash
source "${0%/*}/common.bash"

launch() {
    timeout 60 mpirun -n 2 --bind-to core --mca pml ob1 --mca btl "self,$transport" \
        --mca btl_tcp_if_include lo "$@" </dev/null
}

# netpipe [OPTION]: prints bytes a second. Its Mbps are 2^20 bits a second, one way.
netpipe() {
    launch NPopenmpi -l "$size" -u "$size" -p 0 -n "$repeats" -o np.out "$@" &>np.log
    awk '{ printf "%f\n", $2 * 2^20 / 8 }' np.out
}

# Microseconds for a round trip, from the rate, since NetPIPE prints its times too coarsely.
their_latency() {
    netpipe | awk -v size="$size" '{ print 2 * size / $1 * 1e6 }'
}

our_latency() {
    launch p2p latency --size "$size" --iterations "$repeats" --repeats 3 |
        awk '$1 == "round-trip" { print $5 * 1e6 }' | sort -g | sed -n 1p
}

# With -s, NetPIPE streams from rank 0 to rank 1, as push does.
their_bandwidth() {
    netpipe -s | awk '{ print $1 / 2^20 }'
}

our_bandwidth() {
    launch p2p bandwidth --size "$size" --seconds 0.1 --repeats 3 |
        awk '$1 == "push" { print $4 }' | sort -g | tail -n 1
}

# compare LABEL OURS THEIRS TRANSPORT SIZE REPEATS: the repeats take about a tenth of a second.
compare() {
    [[ $1 =~ ${CASES:-.} ]] || return 0
    local transport=$4 size=$5 repeats=$6
    in_turns 15 "$2" "$3" | report "$1" 0.95 1.05
}

heading p2p NetPIPE
compare "memory, round trip of 8 B (us)" our_latency their_latency vader 8 100000
compare "TCP, round trip of 8 B (us)" our_latency their_latency tcp 8 4000
compare "memory, 1 MiB (MiB/s)" our_bandwidth their_bandwidth vader 1048576 1000
compare "memory, 8 MiB (MiB/s)" our_bandwidth their_bandwidth vader 8388608 80
compare "TCP, 1 MiB (MiB/s)" our_bandwidth their_bandwidth tcp 1048576 400
compare "TCP, 1,000,000 B (MiB/s)" our_bandwidth their_bandwidth tcp 1000000 400
