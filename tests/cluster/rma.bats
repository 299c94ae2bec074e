#!/usr/bin/env bats
# The rma-ring kernel and the rma campaign between nodes, over TCP.

load setup
load ../rma/common

setup_file() {
    start_cluster
}

# across NODES RANKS [NAME=VALUE...] -- ARGUMENTS...: with Debian's own choice of osc components.
across() {
    local nodes=$1 ranks=$2 variables=() status=0
    shift 2
    while [[ $1 != -- ]]; do
        variables+=("$1")
        shift
    done
    as_user env SLURM_PMIX_FENCE=ring timeout 120 srun --mpi=pmix --kill-on-bad-exit -N "$nodes" -n "$ranks" \
        env -u OMPI_MCA_osc "ASAN_OPTIONS=$ASAN_OPTIONS:detect_leaks=0:verify_asan_link_order=0" \
        "${variables[@]}" "$CLUSTER/prefix/libexec/campaign/rma-ring" "${@:2}" >out 2>err || status=$?
    cat err
    return "$status"
}

@test "safe mode loses nothing between nodes at 2, 4 and 8 ranks, quiet and noisy" {
    for noise in 0 64; do
        across 2 2 -- soak --messages 200 --depth 8 --noise "$noise"
        lost_nothing 2 200 "$noise"
        rows_are 2 'c["path"] == "puts"'
        for ranks in 4 8; do
            across $((ranks / 2)) "$ranks" -- soak --messages 100 --depth 8 --noise "$noise"
            lost_nothing "$ranks" 100 "$noise"
            rows_are "$ranks" 'c["path"] == "mixed"'
        done
    done
}

@test "raw mode accounts for long messages, with one rank alone on its node" {
    across 2 3 -- soak --mode raw --messages 100 --depth 3 --payload 100001
    accounted_for_all 3 100
    rows_are 2 'c["path"] == "mixed"'
    rows_are 1 'c["path"] == "puts"'
}

@test "a slot that is damaged on its way between nodes is rejected" {
    build_damage damage.so
    across 2 2 LD_PRELOAD="$PWD/damage.so" DAMAGE=put-payload -- soak --messages 100 --depth 4
    rejected_one_message
}

@test "an MPI that has no window over TCP is named in one line" {
    run -1 across 2 2 OMPI_MCA_osc=sm -- soak
    same 1 "$(grep -c '^rma-ring: ' err)"
    has "$output" "rma-ring: MPI cannot make a window"
}

@test "the quick profile of rma passes across nodes" {
    ignore_leaks
    check_quick_profile
    same "messages puts" "$(sql 'SELECT path FROM results_compare UNION SELECT path FROM results_loss
        UNION SELECT path FROM results_scale')"
}
