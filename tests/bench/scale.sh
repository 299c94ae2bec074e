#!/bin/bash
# Campaigns beyond this machine, from `submit --wait` to their end, on the simulated Slurm.
# shellcheck source=tests/bench/common.bash
source "${0%/*}/common.bash"
# shellcheck source=tests/simulated/simulated.bash
source "${0%/*}/../simulated/simulated.bash"

# see_through JOBS STATUS: once so many are queued, jobs end 20 at a time until the work is done.
see_through() {
    local waiter status=0 command
    # Each pass ends by removing the lock's folder.
    strace --follow-forks --seccomp-bpf -o trace -e 'trace=?rmdir,unlinkat' \
        time -o used -f '%e %U %S %M' campaign submit s.yaml --wait 2>log &
    waiter=$!
    while kill -0 "$waiter" 2>/dev/null; do
        (($(wc -l <"$SIMULATED/jobs") < $1)) || simulated_play 20
        sleep 0.2
    done
    wait "$waiter" || status=$?
    [[ $status == "$2" ]] || { cat log >&2 && return 1; }
    figure passes "$(grep -c '/lock"' trace)"
    for command in sbatch squeue sacct sinfo scancel scontrol; do
        figure "calls of $command" "$(simulated_calls "$command")"
    done
    figure files "$(find s.campaign -type f | wc -l)"
    figure 'MB in them' "$(du -s --block-size 1MB s.campaign | cut -f 1)"
    figure seconds "$(tail -n 1 used | cut -d ' ' -f 1)"
    figure 'CPU seconds, with the stand-ins' "$(tail -n 1 used | awk '{ print $2 + $3 }')"
    figure 'peak MB' "$(tail -n 1 used | awk '{ print $4 * 1024 / 1e6 }')"
}

hosts=$((10000 / ${SCALE:-1}))
batches=$(((hosts + 17) / 18))
echo "$hosts hosts in $batches batches, and the retests that find the one bad host"
simulated_start "$hosts"
simulated_host_spec "$hosts" 18 >s.yaml
SIMULATED_BAD=n77 see_through "$batches" 1
[[ $(campaign hosts s.yaml --bad 2>/dev/null) == n77 ]]
rm -r s.campaign

runs=$((1000000 / ${SCALE:-1}))
echo "$runs runs in $((runs / 1000)) jobs"
simulated_start
simulated_spec "$runs" $((runs / 1000)) >s.yaml
see_through $((runs / 1000)) 0
[[ $(sqlite3 s.campaign/results.db "SELECT count(*) FROM runs WHERE state = 'done'") == "$runs" ]]
rm -r s.campaign
