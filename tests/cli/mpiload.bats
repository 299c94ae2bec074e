#!/usr/bin/env bats
# The mpiload kernel, under mpirun on this machine.

# The dollars in single quotes are awk's.
# shellcheck disable=SC2016

load kernel

setup() {
    use_kernel mpiload
    cd "$BATS_TEST_TMPDIR" || return
}

# measure RANKS OPTIONS...: leaves the output in "out" and its rows, without the header, in "rows".
measure() {
    kernel "$@" >out
    grep -v '^#' out | tail -n +2 >rows
}

count_rows() {
    awk -F '\t' "$1 { n++ } END { print n + 0 }" rows
}

# Prints "round rank partner role" for each row. A rank's rows are in the order of the rounds.
pairs() {
    awk -F '\t' '{ print rounds[$1]++, $1, $2, $5 }' rows
}

pairs_of_round() {
    pairs | awk -v round="$1" '$1 == round { print $2, $3, $4 }'
}

# The columns that do not depend on the clock.
draws() {
    cut -f 1,2,3,5 rows
}

@test "the output is the settings, the layout, and a whole row per rank per round" {
    measure 4
    diff - <(head -n 15 out | sed -E 's/^(# mpi:) .*[0-9].*/\1 VERSION/') <<END
# msgmin: 16
# msgmax: 100000
# fpmin: 10
# fpmax: 10000000
# nmsg: 20
# seed: 1
# cyclelen: 20
# nonrandom: false
# ranks: 4
# hosts: $(head -n 1 rows | cut -f 7)
# mpi: VERSION
# keys: role length
# units: abstime=s time=s
# better: time=lower
$(printf '%s\t' rank partner length abstime role time host)partner_host
END
    [ "$(wc -l <rows)" -eq 80 ]
    [ "$(count_rows 'NF == 8 && $4 >= 0 && $6 >= 0')" -eq 80 ]
    [ "$(cut -f 7,8 rows | tr '\t' '\n' | cut -d . -f 1 | sort -u)" = "$(uname -n | cut -d . -f 1)" ]
    sort --check --stable -k 1,1n -k 4,4n rows
}

@test "in every round each master and its slave name each other, and all pairs come up" {
    measure 6 --nmsg 60 --fpmax 100
    pairs | awk '$4 == "master" { print $1, $2, $3 }' | sort >masters
    pairs | awk '$4 == "slave" { print $1, $3, $2 }' | sort >slaves
    [ "$(wc -l <masters)" -eq 180 ]
    diff masters slaves
    [ "$(cut -f 1,2 rows | sort -u | wc -l)" -eq 30 ]
}

@test "the seed decides the pairs and the lengths" {
    measure 4 --seed 7 --fpmax 1000
    draws >first
    measure 4 --seed=7 --fpmax=1e3
    draws | diff first -
    measure 4 --seed 8 --fpmax 1000
    [ "$(cut -f 2 rows)" != "$(cut -f 2 first)" ]
    [ "$(cut -f 3 rows | sort)" != "$(cut -f 3 first | sort)" ]
}

@test "pairings repeat after cyclelen rounds, and lengths do not" {
    measure 6 --nmsg 9 --cyclelen 3 --fpmax 1000
    for round in 0 1 2 3 4 5; do
        [ "$(pairs_of_round "$round")" = "$(pairs_of_round $((round + 3)))" ]
        [ "$(pairs_of_round "$round")" != "$(pairs_of_round $((round + 1)))" ]
    done
    [ "$(draws | sort -u | wc -l)" -gt 18 ]
}

@test "nonrandom pairs each even rank, as master, with the next" {
    measure 4 --nonrandom --fpmax 1000
    [ "$(cut -f 1,2,5 rows | sort -u | xargs)" = "0 1 master 1 0 slave 2 3 master 3 2 slave" ]
}

@test "lengths and flop counts are log-uniform within their ranges" {
    measure 2 --nmsg 600 --msgmin 100 --msgmax 10kB --fpmin 1000 --fpmax 100000
    [ "$(count_rows '$5 == "slave" && $3 >= 100 && $3 <= 10000')" -eq 600 ]
    [ "$(count_rows '$5 == "master" && $3 >= 1000 && $3 <= 100000')" -eq 600 ]
    # Half lie below the geometric mean; of a uniform draw, a tenth would.
    for condition in '$5 == "slave" && $3 < 1000' '$5 == "master" && $3 < 10000'; do
        [ "$(count_rows "$condition")" -gt 250 ]
        [ "$(count_rows "$condition")" -lt 350 ]
    done
}

@test "sizes take binary and decimal units" {
    measure 2 --nmsg 1 --msgmin 1.5K --msgmax 1536B
    [ "$(count_rows '$5 == "slave" && $3 == 1536')" -eq 1 ]
    measure 2 --nmsg 1 --msgmin 1.1MB --msgmax 2MiB
    [ "$(head -n 2 out | xargs)" = "# msgmin: 1100000 # msgmax: 2097152" ]
}

@test "a maximum of 0 drops that role's rows and leaves the other's as they were" {
    measure 4 --fpmax 1000
    draws >both
    measure 4 --fpmax 0
    draws | diff <(grep slave both) -
    measure 4 --fpmax 1000 --msgmin 0 --msgmax 0
    draws | diff <(grep master both) -
}

@test "a burst really takes time, and none of it counts towards the ping-pong" {
    measure 2 --nmsg 3 --fpmin 1e8 --fpmax 1e8 --msgmax 16
    # Each flop needs the one before, so 1e8 of them within 10 ms would take a 10 GHz core.
    [ "$(count_rows '$5 == "master" && $6 > 0.01')" -eq 3 ]
    local shortest_burst
    shortest_burst=$(grep master rows | cut -f 6 | sort -n | head -n 1)
    # A burst that counted would show in all three. On a busy machine, any may lose the processor.
    [ "$(count_rows "\$5 == \"slave\" && \$6 < $shortest_burst / 2")" -ge 1 ]
}

@test "a corrupted message ends the job without a table" {
    preload <<'END'
#include <mpi.h>
int MPI_Recv(void *data, int count, MPI_Datatype type, int from, int tag, MPI_Comm comm,
             MPI_Status *status)
{
    static int seen;
    int result = PMPI_Recv(data, count, type, from, tag, comm, status);
    if (count == 1001 && ++seen == 3)
        ((unsigned char *)data)[count - 1]++;
    return result;
}
END
    local status=0
    kernel 2 --msgmin 1001 --msgmax 1001 \
        >out 2>err || status=$?
    [ "$status" -eq 1 ]
    [ ! -s out ]
    grep '^mpiload: a message of 1001 bytes was corrupted between rank' err
}

@test "an odd number of ranks is refused, once" {
    fails 2 "needs an even number of ranks, not 3" 3
}

@test "a bad option is refused, once" {
    fails 2 "unknown option '--msg'; see --help" 2 --msg 1
    fails 2 "--nmsg needs a value" 2 --nmsg
    fails 2 "--nonrandom takes no value" 2 --nonrandom=1
}

@test "a bad value is refused" {
    fails 2 "--nmsg takes a whole number, not '2.5'" 2 --nmsg 2.5
    fails 2 "--seed takes a whole number, not '-1'" 2 --seed -1
    fails 2 "--fpmax takes a whole number, not '1K'" 2 --fpmax 1K
    fails 2 "--msgmax takes a whole number of bytes, such as 100 or 4KiB, not '4Q'" 2 --msgmax 4Q
    fails 2 "--msgmax must be from 0 to 2147483647, not 2GiB" 2 --msgmax 2GiB
    fails 2 "--cyclelen must be from 1 to 2147483647, not 0" 2 --cyclelen 0
}

@test "ranges that leave nothing to draw are refused" {
    fails 2 "--msgmin (16) is more than --msgmax (8)" 2 --msgmax 8
    fails 2 "--fpmin must be at least 1, as the scale is logarithmic" 2 --fpmin 0
    fails 2 "--msgmax and --fpmax are both 0, which leaves nothing to measure" 2 --msgmax 0 --fpmax 0
}

@test "help names every option and gives an example, once, with or without mpirun" {
    help_names msgmin msgmax fpmin fpmax nmsg seed cyclelen nonrandom
    "$KERNEL" --help >alone
    grep '^  mpirun -n [0-9]* mpiload --' alone
    kernel 2 --help >launched
    diff alone launched
}
