#!/usr/bin/env bats
# The mpiload kernel, under mpirun on this machine.

# The dollars in single quotes are awk's.
# shellcheck disable=SC2016

setup() {
    MPILOAD=${CAMPAIGN_BUILD:-$BATS_TEST_DIRNAME/../../build}/libexec/campaign/mpiload
    export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
    export OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader
    # Otherwise mpirun waits a second or two after every rank that exits with an error.
    export OMPI_MCA_odls_base_sigkill_timeout=0
    # Open MPI leaks, and one test preloads a library ahead of the sanitizer's.
    export ASAN_OPTIONS=${ASAN_OPTIONS:+$ASAN_OPTIONS:}detect_leaks=0:verify_asan_link_order=0
    cd "$BATS_TEST_TMPDIR" || return
}

launch() {
    timeout 60 mpirun --oversubscribe --bind-to none "$@" </dev/null
}

# load RANKS OPTIONS...: leaves the output in "out" and its rows, without the header, in "rows".
load() {
    launch -n "$1" "$MPILOAD" "${@:2}" >out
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

# refuses RANKS MESSAGE OPTIONS...
refuses() {
    local status=0
    launch -n "$1" "$MPILOAD" "${@:3}" >out 2>err || status=$?
    cat err
    [ "$status" -eq 2 ]
    [ ! -s out ]
    [ "$(grep '^mpiload: ' err)" = "mpiload: $2" ]
}

@test "the output is the settings, the layout, and a whole row per rank per round" {
    load 4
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
    load 6 --nmsg 60 --fpmax 100
    pairs | awk '$4 == "master" { print $1, $2, $3 }' | sort >masters
    pairs | awk '$4 == "slave" { print $1, $3, $2 }' | sort >slaves
    [ "$(wc -l <masters)" -eq 180 ]
    diff masters slaves
    [ "$(cut -f 1,2 rows | sort -u | wc -l)" -eq 30 ]
}

@test "the seed decides the pairs and the lengths" {
    load 4 --seed 7 --fpmax 1000
    draws >first
    load 4 --seed=7 --fpmax=1e3
    draws | diff first -
    load 4 --seed 8 --fpmax 1000
    [ "$(cut -f 2 rows)" != "$(cut -f 2 first)" ]
    [ "$(cut -f 3 rows | sort)" != "$(cut -f 3 first | sort)" ]
}

@test "pairings repeat after cyclelen rounds, and lengths do not" {
    load 6 --nmsg 9 --cyclelen 3 --fpmax 1000
    for round in 0 1 2 3 4 5; do
        [ "$(pairs_of_round "$round")" = "$(pairs_of_round $((round + 3)))" ]
        [ "$(pairs_of_round "$round")" != "$(pairs_of_round $((round + 1)))" ]
    done
    [ "$(draws | sort -u | wc -l)" -gt 18 ]
}

@test "nonrandom pairs each even rank, as master, with the next" {
    load 4 --nonrandom --fpmax 1000
    [ "$(cut -f 1,2,5 rows | sort -u | xargs)" = "0 1 master 1 0 slave 2 3 master 3 2 slave" ]
}

@test "lengths and flop counts are log-uniform within their ranges" {
    load 2 --nmsg 600 --msgmin 100 --msgmax 10kB --fpmin 1000 --fpmax 100000
    [ "$(count_rows '$5 == "slave" && $3 >= 100 && $3 <= 10000')" -eq 600 ]
    [ "$(count_rows '$5 == "master" && $3 >= 1000 && $3 <= 100000')" -eq 600 ]
    # Half lie below the geometric mean; of a uniform draw, a tenth would.
    for condition in '$5 == "slave" && $3 < 1000' '$5 == "master" && $3 < 10000'; do
        [ "$(count_rows "$condition")" -gt 250 ]
        [ "$(count_rows "$condition")" -lt 350 ]
    done
}

@test "sizes take binary and decimal units" {
    load 2 --nmsg 1 --msgmin 1.5K --msgmax 1536B
    [ "$(count_rows '$5 == "slave" && $3 == 1536')" -eq 1 ]
    load 2 --nmsg 1 --msgmin 1.1MB --msgmax 2MiB
    [ "$(head -n 2 out | xargs)" = "# msgmin: 1100000 # msgmax: 2097152" ]
}

@test "a maximum of 0 drops that role's rows and leaves the other's as they were" {
    load 4 --fpmax 1000
    draws >both
    load 4 --fpmax 0
    draws | diff <(grep slave both) -
    load 4 --fpmax 1000 --msgmin 0 --msgmax 0
    draws | diff <(grep master both) -
}

@test "a burst really takes time, and none of it counts towards the ping-pong" {
    load 2 --nmsg 3 --fpmin 1e8 --fpmax 1e8 --msgmax 16
    # Each flop needs the one before, so 1e8 of them within 10 ms would take a 10 GHz core.
    [ "$(count_rows '$5 == "master" && $6 > 0.01')" -eq 3 ]
    local shortest_burst
    shortest_burst=$(grep master rows | cut -f 6 | sort -n | head -n 1)
    # On a busy machine one of them may lose the processor.
    [ "$(count_rows "\$5 == \"slave\" && \$6 < $shortest_burst / 4")" -ge 2 ]
}

@test "a corrupted message ends the job without a table" {
    mpicc -shared -fPIC -o corrupt.so -x c - <<'END'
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
    launch -n 2 -x LD_PRELOAD="$PWD/corrupt.so" "$MPILOAD" --msgmin 1001 --msgmax 1001 \
        >out 2>err || status=$?
    [ "$status" -eq 1 ]
    [ ! -s out ]
    grep '^mpiload: a message of 1001 bytes was corrupted between rank' err
}

@test "an odd number of ranks is refused, once" {
    refuses 3 "needs an even number of ranks, not 3"
}

@test "a bad option is refused, once" {
    refuses 2 "unknown option '--msg'; see --help" --msg 1
    refuses 2 "--nmsg needs a value" --nmsg
    refuses 2 "--nonrandom takes no value" --nonrandom=1
}

@test "a bad value is refused" {
    refuses 2 "--nmsg takes a whole number, not '2.5'" --nmsg 2.5
    refuses 2 "--seed takes a whole number, not '-1'" --seed -1
    refuses 2 "--fpmax takes a whole number, not '1K'" --fpmax 1K
    refuses 2 "--msgmax takes a whole number of bytes, such as 100 or 4KiB, not '4Q'" --msgmax 4Q
    refuses 2 "--msgmax must be from 0 to 2147483647, not 2GiB" --msgmax 2GiB
    refuses 2 "--cyclelen must be from 1 to 2147483647, not 0" --cyclelen 0
}

@test "ranges that leave nothing to draw are refused" {
    refuses 2 "--msgmin (16) is more than --msgmax (8)" --msgmax 8
    refuses 2 "--fpmin must be at least 1, as the scale is logarithmic" --fpmin 0
    refuses 2 "--msgmax and --fpmax are both 0, which leaves nothing to measure" --msgmax 0 --fpmax 0
}

@test "help names every option and gives an example, once, with or without mpirun" {
    "$MPILOAD" --help >alone
    for option in msgmin msgmax fpmin fpmax nmsg seed cyclelen nonrandom; do
        grep -e "^  --$option " alone
    done
    grep '^  mpirun -n [0-9]* mpiload --' alone
    launch -n 2 "$MPILOAD" --help >launched
    diff alone launched
}
