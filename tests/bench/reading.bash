#!/bin/bash
# What the benchmarks of reading share: stores that campaign has filled from simulated jobs.
# shellcheck source=tests/bench/common.bash
source "${BASH_SOURCE[0]%/*}/common.bash"
# shellcheck source=tests/simulated/simulated.bash
source "${BASH_SOURCE[0]%/*}/../simulated/simulated.bash"

SCALE=${SCALE:-1}

# fill_store NAME POINTS REPEATS ROWS JOBS [PLAYED]: NAME.campaign, with the experiment NAME.
fill_store() {
    simulated_start 16
    {
        SIMULATED_ROWS=$4 simulated_spec $(($2 * $3)) "$5" | grep -v '^grid:'
        echo "grid: {i: {from: 1, to: $2}}"
        echo "repeats: $3"
    } >"$1.yaml"
    wall_seconds campaign submit "$1.yaml" --once >/dev/null
    SIMULATED_ROWS=$4 simulated_play "${6-}"
    wall_seconds campaign resume "$1.yaml" --once >/dev/null
}
