#!/usr/bin/env bats
# The rma-ring kernel under mpirun on this machine, and the rma campaign.

load setup
load kernel
load ../rma/common

# ring RANKS ARGUMENTS...
ring() {
    use_kernel rma-ring
    kernel "$@" >out
}

# damaged KIND ARGUMENTS...
damaged() {
    local library=$BATS_FILE_TMPDIR/damage.so
    [[ -e $library ]] || build_damage "$library"
    PRELOAD=$library DAMAGE=$1 ring 2 "${@:2}"
}

lanes() {
    local program=$BATS_FILE_TMPDIR/lanes
    [[ -e $program ]] || (cd "$SOURCE_ROOT" && mpicc -I . -Og -fsanitize=address,undefined \
        -fno-sanitize-recover=all -o "$program" tests/rma/lanes.c kernels/common/clock.c \
        kernels/rma-ring/{link,checksum}.c)
    "$program" "$1"
}

# runs_at MAX_RANKS
runs_at() {
    planned --set "max_ranks=$1"
}

@test "the processor's and the table's CRC32C agree, and give the standard check value" {
    lanes checksums
}

@test "a safe sender stops when it is a ring ahead, and a raw one laps the receiver" {
    lanes safe
    lanes lapped
}

@test "a torn slot is lost, a late one is waited for, and any flipped bit is corrupt" {
    lanes torn
    lanes late
    lanes damaged
}

@test "compare has a row for each transport, payload, pattern and trial" {
    ring 2 compare --messages 40 --depth 4 --repeats 2
    has "$(<out)" $'# messages: 40\n# depth: 4\n# noise: 0\n# repeats: 2\n'
    same "$(printf '%s\n' {ring-safe,ring-raw,send,bsend}\ {64,512,4096,32768,262144}\ {stream,round-trip}\ {1,2} | sort)" \
        "$(grep -v '^#' out | tail -n +2 | cut -f 1-4 | tr '\t' ' ' | sort)"
    rows_are 80 'c["sent"] == 40 && c["delivered"] + c["lost"] == 40 && c["worst"] > 0 &&
        (c["goodput"] * 2^20 * c["mean"] / c["payload"] - 1)^2 < 1e-6 && c["noise_trips"] == 0'
    rows_are 0 'c["lost"] > 0 && (c["transport"] != "ring-raw" || c["pattern"] != "stream")'
    rows_are 40 'c["pattern"] == "round-trip" && c["worst"] >= c["mean"]'
    rows_are 40 'c["transport"] ~ /ring/ && c["path"] == "shared"'
}

@test "further ranks make noise during the comparison, also an odd number of them" {
    ring 5 compare --messages 40 --depth 4 --repeats 1 --noise 64 --puts
    (($(rows_where 'c["noise_trips"] > 0') > 0))
    rows_are 20 'c["path"] == "puts"'
    rows_are 30 'c["transport"] != "ring-raw" && c["delivered"] == 40'
}

@test "safe mode loses nothing at 2, 4 and 8 ranks, quiet and noisy" {
    for ranks in 2 4 8; do
        for noise in 0 64; do
            ring "$ranks" soak --mode safe --messages 500 --depth 8 --noise "$noise"
            lost_nothing "$ranks" 500 "$noise"
            rows_are "$ranks" 'c["path"] == "shared" && c["max_lag"] <= 8'
        done
    done
}

@test "odd depths and lengths arrive whole, by either checksum" {
    ring 3 soak --messages 50 --depth 3 --payload 140001
    lost_nothing 3 50 0
    ring 3 soak --messages 50 --depth 1 --payload 13 --checksum table --puts
    lost_nothing 3 50 0
    has "$(<out)" '# checksum: table'
}

@test "on one core a safe sender waits, and a raw one laps its receiver, who counts the gap" {
    use_kernel rma-ring
    keep_to_one_cpu
    export OMPI_MCA_mpi_yield_when_idle=0
    kernel 2 soak --mode safe --messages 200 --depth 2 >out
    (($(rows_where 'c["waiting"] > 0 && c["max_lag"] > 0') > 0))
    for path in '' --puts; do
        kernel 2 soak --mode raw --messages 5000 --depth 2 $path >out
        accounted_for_all 2 5000
        (($(rows_where 'c["lost"] > 0 && c["max_lag"] > 2') > 0))
    done
}

@test "slots that are overwritten while they are read are never corrupt" {
    ring 2 soak --mode raw --messages 200000 --depth 1
    accounted_for_all 2 200000
    ring 8 soak --mode raw --messages 200 --depth 2 --payload 40KiB --noise 64
    accounted_for_all 8 200
}

@test "paced rounds do not come early" {
    ring 2 soak --mode raw --messages 21 --pace 5e6
    rows_are 2 'c["seconds"] >= 0.1 && c["received"] == 21'
}

@test "soak rejects a damaged slot, counts it and carries on" {
    damaged shared soak --mode safe --messages 100 --depth 4
    rejected_one_message
    damaged shared soak --mode raw --messages 40 --depth 40
    rejected_one_message
    damaged put-sequence soak --mode safe --messages 100 --depth 4 --puts
    rejected_one_message
    damaged put-payload soak --mode raw --messages 20 --depth 40 --puts
    rejected_one_message
}

@test "compare ends without a table at a damaged slot or message" {
    # The 50th put is a round trip's, after which its sender has nothing more to send.
    for kind in put-payload receive; do
        run -1 damaged "$kind" compare --messages 5 --depth 4 --puts
        has "$output" "rma-ring: a message was corrupted between rank 0 and rank 1"
        same '' "$(<out)"
    done
}

@test "a bad command, option or rank count is refused, once" {
    use_kernel rma-ring
    fails 2 "the first argument must be compare or soak; see --help" 2 --depth 4
    fails 2 "unknown option '--pace'; see --help" 2 compare --pace 5
    fails 2 "--mode takes safe or raw, not 'fast'" 2 soak --mode fast
    fails 2 "--depth must be from 1 to 4096, not 0" 2 soak --depth 0
    fails 2 "a rank's rings would take more than 4 GiB; lower --depth or --payload" 2 soak --payload 1GiB
    fails 2 "needs at least 2 ranks; start it with mpirun -n 2 or srun -n 2" 1 soak
    fails 2 "compare --noise needs at least 4 ranks, not 3: 0 and 1 make none" 3 compare --noise 64
}

@test "the help and the manual name every option of rma-ring" {
    use_kernel rma-ring
    help_names messages depth noise puts checksum repeats mode payload pace
}

@test "the rma campaign has 212 runs, and follows max_ranks" {
    campaign init rma
    has "$(campaign plan rma.yaml)" "212 runs"
    same "1 compare 180 loss 10 scale" "$(runs_at 2)"
    same "1 compare 180 loss 20 scale" "$(runs_at 3)"
    same "2 compare 180 loss 30 scale" "$(runs_at 6)"
    same "2 compare 180 loss 30 scale" "$(runs_at 8)"
    same "2 compare 180 loss 50 scale" "$(runs_at 24)"
}

@test "the quick profile passes without a scheduler" {
    ignore_leaks
    check_quick_profile
    same shared "$(sql 'SELECT path FROM results_loss UNION SELECT path FROM results_scale')"
}

@test "a corrupt slot fails a run of the campaign for good" {
    ignore_leaks
    ASAN_OPTIONS+=:verify_asan_link_order=0
    build_damage damage.so
    campaign init rma
    sed -i "s|launch rma-ring|launch -x DAMAGE=shared -x LD_PRELOAD=$PWD/damage.so rma-ring|" rma.yaml
    run -1 campaign submit --profile quick --wait --set max_ranks=2 --set 'depths=[64]' \
        --where "noise = 0" --set 'paces=[0]' -e loss -e scale
    runs_are failed 2
    same "0,1 1,1 0,1 1,1" "$(exported corrupt,run_attempts --failed)"
}
