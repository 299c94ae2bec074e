#!/bin/bash
# io-load beside fio, on the same files.
# ROUNDS sets the rounds of each case, and CASES is a regex that picks cases by their labels.

# shellcheck source=tests/bench/common.bash
source "${0%/*}/common.bash"

readonly FILE_SIZE=16M MILLISECONDS=400
# Spares each start the search for a network, and a daemon.
export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self OMPI_MCA_ess_singleton_isolated=1

# ours ENGINE OP PATTERN IO_SIZE THREADS DEPTH: prints MiB/s.
ours() {
    timeout 60 io-load --dir . --engine "$1" --op "$2" --pattern "$3" --io-size "$4" \
        --threads "$5" --depth "$6" --file-size "$FILE_SIZE" --seconds "${MILLISECONDS}ms" |
        awk '$1 == "bytes" { getline; print $4 }'
}

# The same, by fio. Like io-load it starts with an empty cache and keeps it between passes, warms
# up for a tenth of the time, aligns its buffers to pages, and draws each offset afresh. It is spared
# the scrambling of what it writes and the timing of each transfer, which take it longer than
# io-load's stamps and histogram take.
theirs() {
    local options=(--ioengine=psync --direct=1) order=${3/sequential/} file
    [[ $1 != cached ]] || options=(--ioengine=psync --direct=0)
    [[ $1 != io_uring ]] || options=(--ioengine=io_uring --direct=1 --iodepth="$6")
    for file in io-load.0.*; do
        dd if="$file" iflag=nocache count=0 status=none
    done
    # shellcheck disable=SC2016
    timeout 60 fio --name=bench --filename_format='io-load.0.$jobnum' --size="$FILE_SIZE" \
        "${options[@]}" --rw="${order/random/rand}$2" --bs="$4" --numjobs="$5" --thread \
        --time_based --runtime="${MILLISECONDS}ms" --ramp_time="$((MILLISECONDS / 10))ms" \
        --invalidate=0 --fadvise_hint=0 --norandommap --iomem_align=4k --scramble_buffers=0 \
        --gtod_reduce=1 --group_reporting --output-format=json |
        jq ".jobs[0].$2.bw_bytes / 1048576"
    sync io-load.0.*
}

compare() {
    local label="$1 $3 $2 $4, $5 x $6"
    [[ $label =~ ${CASES:-.} ]] || return 0
    io-load --dir . --op populate --threads "$5" --file-size "$FILE_SIZE" >populate.log
    in_turns 21 ours theirs "$@" | report "$label" 0.95 1.05
}

echo "MiB/s; each case ends with threads x depth"
heading io-load fio
compare direct read random 4K 2 1
compare direct write random 4K 2 1
compare direct read sequential 1M 2 1
compare direct write sequential 1M 2 1
compare io_uring read random 4K 1 8
compare io_uring write sequential 1M 1 8
compare cached read sequential 4K 1 1
compare cached read sequential 1M 1 1
compare cached write sequential 1M 1 1
