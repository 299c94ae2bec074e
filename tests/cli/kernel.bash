#!/bin/bash
# For the tests of a kernel that is run by hand.

load ../common

# use_kernel NAME
use_kernel() {
    KERNEL=$CAMPAIGN_BUILD/libexec/campaign/$1
    export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
    export OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader
    # Otherwise mpirun waits a second or two after every rank that exits with an error.
    export OMPI_MCA_odls_base_sigkill_timeout=0
    # A lone process then starts no daemon.
    export OMPI_MCA_ess_singleton_isolated=1
    ignore_leaks
    # Some tests preload a library ahead of the sanitizer's.
    ASAN_OPTIONS+=:verify_asan_link_order=0
}

# kernel RANKS ARGUMENT...: one rank runs without a launcher. $PRELOAD names a library to preload.
kernel() {
    local launcher=(mpirun --quiet --oversubscribe --bind-to none -n "$1")
    (($1 > 1)) || launcher=()
    timeout 120 "${launcher[@]}" env LD_PRELOAD="${PRELOAD-}" "$KERNEL" "${@:2}" </dev/null
}

# For the rest of the test. The machine may withhold any given CPU.
keep_to_one_cpu() {
    taskset -pc "$(taskset -pc $$ | grep -o '[0-9]*$')" "$BASHPID"
}

# Builds the C on standard input into $PRELOAD.
preload() {
    PRELOAD=$BATS_TEST_TMPDIR/preload.so
    mpicc -D_GNU_SOURCE -shared -fPIC -o "$PRELOAD" -x c -
}

# fails STATUS MESSAGE RANKS ARGUMENT...: prints that one line, in which * is any text, and no table.
fails() {
    run --separate-stderr kernel "${@:3}"
    # shellcheck disable=SC2053,SC2154
    [[ $stderr == "${KERNEL##*/}: "$2 && $stderr != *$'\n'* ]] || same "$2" "$stderr"
    # shellcheck disable=SC2154
    same "exit status $1, stdout ''" "exit status $status, stdout '$output'"
}

# every_row CONDITION: holds for the table in the file "out". It is in awk, with columns by name.
every_row() {
    local names
    names=$(grep -v '^#' out | head -n 1 | awk '{ for (i = 1; i <= NF; i++) printf "%s = $%d; ", $i, i }')
    grep -v '^#' out | tail -n +2 | awk -F '\t' "
        function near(a, b) { return a > 0.99 * b && a < 1.01 * b }
        { $names } !($1) { wrong++ } END { exit wrong || !NR }" || same "$1" "$(<out)"
}

# help_names OPTION...
help_names() {
    local option help
    help=$("$KERNEL" --help)
    for option; do
        has "$help" $'\n'"  --$option "
        has "$(<"$SOURCE_ROOT/docs/kernels/${KERNEL##*/}.md")" "\`--$option"
    done
}
