#!/bin/bash
# A simulated Slurm, for sizes that no test cluster has. Its jobs stay queued until they are played,
# which leaves a worker's files without running anything.
#
#   simulated_start
#   simulated_spec 1000000 1000 >s.yaml
#   campaign submit s.yaml --once    # 1,000 jobs are queued
#   simulated_play 500               # half of them have left their journals
#   campaign resume s.yaml --once    # and those are ingested

SIMULATED_SOURCE=$(cd "${BASH_SOURCE[0]%/*}/../.." && pwd)

# simulated_start [HOSTS]: an empty cluster, of n1 and so on, in ./simulated. From here on, PATH has
# its commands, campaign, and /usr/bin without the real ones.
simulated_start() {
    SIMULATED=$PWD/simulated
    local name commands=(sbatch squeue sacct sinfo scancel scontrol srun salloc)
    if [[ ! -d $SIMULATED ]]; then
        mkdir -p "$SIMULATED/bin"
        cc -O2 -D_GNU_SOURCE -I"$SIMULATED_SOURCE" -o "$SIMULATED/bin/play-job" \
            "$SIMULATED_SOURCE"/{tests/simulated/player.c,scheduler/worker/block.c}
        find /usr/bin/ -mindepth 1 -maxdepth 1 -exec ln -s -t "$SIMULATED/bin" {} +
        for name in "${commands[@]}"; do
            ln -sfn "$SIMULATED_SOURCE/tests/simulated/slurm" "$SIMULATED/bin/$name"
        done
    fi
    : >"$SIMULATED/jobs"
    : >"$SIMULATED/calls"
    echo "${1:-16}" >"$SIMULATED/hosts"
    PATH=$CAMPAIGN_BUILD/bin:$SIMULATED/bin${BATS_LIBEXEC:+:$BATS_LIBEXEC}
}

# simulated_spec RUNS JOBS: each run gives the metric v, or with SIMULATED_ROWS a table of so many rows.
simulated_spec() {
    echo "grid: {i: {from: 1, to: $1}}"
    echo "job: {scheduler: slurm, max_jobs: $2, runs_per_job: $((($1 + $2 - 1) / $2))}"
    echo 'time: 1s'
    echo "run: 'echo \"v: \$i\"'"
    if ((${SIMULATED_ROWS:-0})); then
        echo 'parse: table'
    else
        echo "metrics: {v: 'v: (\\d+)'}"
    fi
}

# simulated_host_spec HOSTS BATCH: one run on each batch, with retests for those that fail.
simulated_host_spec() {
    echo "hosts: {list: 'n[1-$1]', batch: $2, isolate: true}"
    echo 'job: {scheduler: slurm}'
    echo "run: 'echo \"v: 1\"'"
    echo "metrics: {v: 'v: (\\d+)'}"
}

# simulated_play [JOBS]: the first so many queued jobs, or all, run and end one after another.
# Every run fails on the host SIMULATED_BAD.
simulated_play() {
    local id script text read_script='' pool first hosts most element code
    awk -F '|' -v most="${1:-0}" '
        !($1 in state) { order[++count] = $1; script[$1] = $4 }
        { state[$1] = $2 }
        END {
            for (i = 1; i <= count && (!most || shown < most); i++)
                if (state[order[i]] == "PENDING" && ++shown)
                    print order[i], script[order[i]]
        }' "$SIMULATED/jobs" | while read -r id script; do
        if [[ $script != "$read_script" ]]; then
            read_script=$script text=$(<"$script") hosts=n1 most=0
            [[ $text =~ --pool\ \'?([^\ \']+)\'?\ --first-block\ ([0-9]+) ]]
            pool=${BASH_REMATCH[1]} first=${BASH_REMATCH[2]}
            [[ ! $text =~ --hosts\ ([a-z0-9,]+) ]] || hosts=${BASH_REMATCH[1]}
            [[ ! $text =~ --max-runs\ ([0-9]+) ]] || most=${BASH_REMATCH[1]}
        fi
        element=0 code=0
        [[ $id != *_* ]] || element=${id#*_}
        [[ ,$hosts, != *,${SIMULATED_BAD-},* ]] || code=1
        play-job "$pool" "$first" "${script%/*}" "$element" "$hosts" "$most" "${SIMULATED_ROWS:-0}" "$code"
        echo "$id|COMPLETED" >>"$SIMULATED/jobs"
    done
}

# simulated_calls COMMAND: how often it was called since simulated_start.
simulated_calls() {
    grep -cx "$1" "$SIMULATED/calls" || true
}

# hurried PASSES FOLDER [WRAPPER...]: a controller makes so many passes at most,
# without its pauses. See tests/shims/hurry.c.
hurried() {
    [[ -e $SIMULATED/hurry.so ]] ||
        cc -D_GNU_SOURCE -shared -fPIC -o "$SIMULATED/hurry.so" "$SIMULATED_SOURCE/tests/shims/hurry.c" -ldl
    # ASan would insist on being loaded first.
    "${@:3}" env LD_PRELOAD="$SIMULATED/hurry.so" ASAN_OPTIONS="${ASAN_OPTIONS-}:verify_asan_link_order=0" \
        HURRY_PASSES="$1" campaign resume --serve --dir "$2"
}

# idle_calls FOLDER: prints the metadata calls and the syncs of one idle pass, with its poll and the
# peeks until the next. The first 12 passes are left out, as the controller is yet to come to rest.
idle_calls() {
    local passes
    for passes in 12 14; do
        cp -a "$1" "$SIMULATED/copy"
        hurried "$passes" "$SIMULATED/copy" strace -c -U name,calls -o "$SIMULATED/trace.$passes" \
            -e trace=%file,%fstat,%fstatfs,getdents64,fsync,fdatasync
        rm -r "$SIMULATED/copy"
    done
    awk '$2 ~ /^[0-9]+$/ && $1 != "total" { calls[$1 ~ /sync$/] += FILENAME ~ /12$/ ? -$2 : $2 }
        END { print calls[0] / 2, calls[1] / 2 }' "$SIMULATED"/trace.{12,14}
}
