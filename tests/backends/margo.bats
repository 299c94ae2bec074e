#!/usr/bin/env bats
# The bundled campaign margo, with stand-ins for Mochi's programs, Spack, MPICH and numactl.

load setup
load ../backends/driver

install_standins() {
    local standins=$SOURCE_ROOT/tests/standins
    install -D -t "$(own_bin)" "$standins"/{mpirun,numactl}
    install -D -t sandbox/spack/share/spack "$standins/setup-env.sh"
    install -D "$standins/margo-p2p" sandbox/packages/margo-p2p-latency
    install -D "$standins/margo-p2p" sandbox/packages/margo-p2p-bw
}

@test "margo runs its 14 command lines in one two-node job of 20 minutes, through to CSV" {
    local rxm='ofi+verbs;ofi_rxm://mlx5_0:3339'
    install_standins
    campaign init margo
    has "$(campaign plan margo.yaml --scheduler "$BACKEND")" "1 $BACKEND job of up to 20m"
    campaign submit margo.yaml --scheduler "$BACKEND" --wait
    same "1200 14" "$(sql 'SELECT time_limit FROM jobs') $(sql 'SELECT count(*) FROM attempts')"

    same "$(sql 'SELECT DISTINCT hosts FROM attempts' | tr -d '"') HOME=$PWD/sandbox FI_MR_CACHE_MAX_COUNT=0 -n|2|numactl|-N|1|-m|1" \
        "$(cut -d '|' -f 1-7 mpirun.calls | sort -u)"
    same "margo-p2p-latency|-i|100000|-n|verbs://
margo-p2p-latency|-i|10000|-n|$rxm|-t|0,0
margo-p2p-bw|-x|1048576|-n|verbs://|-c|1|-D|20
margo-p2p-bw|-x|1048576|-n|verbs://|-c|8|-D|20
margo-p2p-bw|-x|8388608|-n|verbs://|-c|1|-D|20
margo-p2p-bw|-x|8388608|-n|verbs://|-c|8|-D|20
margo-p2p-bw|-x|1000000|-n|verbs://|-c|1|-D|20
margo-p2p-bw|-x|1000000|-n|verbs://|-c|8|-D|20
margo-p2p-bw|-x|1048576|-n|$rxm|-c|1|-D|20|-t|0,0
margo-p2p-bw|-x|1048576|-n|$rxm|-c|8|-D|20|-t|0,0
margo-p2p-bw|-x|8388608|-n|verbs://|-c|1|-D|20|-t|0,0
margo-p2p-bw|-x|8388608|-n|verbs://|-c|8|-D|20|-t|0,0
margo-p2p-bw|-x|1000000|-n|verbs://|-c|1|-D|20|-t|0,0
margo-p2p-bw|-x|1000000|-n|verbs://|-c|8|-D|20|-t|0,0" "$(cut -d '|' -f 8- mpirun.calls)"
    has "$(campaign logs --job "$(sql 'SELECT job FROM jobs')")" $'mochi-margo@1.0\nmochi-ssg@1.0'

    campaign export -e latency >latency.csv
    campaign export -e bandwidth >bandwidth.csv
    same "3 25" "$(wc -l <latency.csv) $(wc -l <bandwidth.csv)"
    has "$(<latency.csv)" "latency,spin,10000,$rxm,1,noop,10000,100,0,0.000007100,0.000007400,0.000007600,"
    has "$(<bandwidth.csv)" "bandwidth,spin,1000000,8,verbs://,1,PUSH,1,8,0,1000000,83886080000,20.000000,4000.000000,"
}
