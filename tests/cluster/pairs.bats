#!/usr/bin/env bats
# Paired runs on real nodes, and at the end of a job's time.
# shellcheck disable=SC2016

load setup

setup_file() {
    start_cluster
}

# write_pairs LINE...
write_pairs() {
    printf '%s\n' 'order: {pair: cc}' 'grid: {cc: [gcc, intel]}' 'run: bash bench' \
        "metrics: {t: {regex: 't (\S+)', better: lower}}" "$@" >s.yaml
    echo 'echo t 1' >bench
}

@test "a job that has time left for one run, but not for a group, starts neither" {
    # The prologue seems to take 5 of the job's 6 minutes.
    write_pairs 'repeats: 2' 'time: 30s' 'prologue: SECONDS=300' \
        'job: {time: 6m, max_jobs: 1, poll: 1s}'
    campaign submit --wait
    same '2 2' "$(sql 'SELECT count(*) FROM attempts GROUP BY job')"
    has_no_caveat
}

@test "a group that can't fit the partition is refused, though each run would" {
    write_pairs 'time: 3m' 'job: {partition: short}'
    run -2 campaign submit
    has "$output" "s.yaml:1:8: runs that are to share a job may need 7m, past the partition's limit of 5m"
    queue_is_empty
}

@test "a group goes again whole if its first run is cut off, and is split if a later one is" {
    write_pairs 'repeats: 2' 'job: {runs_per_job: 1, poll: 1s}'
    sed -i 's/^run: .*/run: . bench/' s.yaml
    cat >bench <<'END'
echo >>"starts$REPEAT"
[[ $(wc -l <"starts$REPEAT") != "$REPEAT" ]] || { kill -TERM "$PPID"; sleep 600; }
echo t 1
END
    campaign submit --wait
    same '1 2' "$(sql 'SELECT count(DISTINCT run_job) FROM results_s GROUP BY repeat')"
    has "$(caveats)" '1 of 2 groups did not run in one job'
}

@test "pairs show a 3% slowdown through slow nodes, and one that was split is left out" {
    write_pairs 'repeats: {min: 4, max: 6, metric: t, within: 0.0001%}' 'attempts: 2' 'exclusive: true' \
        'job: {runs_per_job: 1, poll: 1s}'
    # Each node is slower than the one before, and intel's first run has to move to another.
    cat >bench <<'END'
[[ $cc$REPEAT$ATTEMPT != intel11 ]] || exit 1
[[ $cc == gcc ]] && percent=100 || percent=103
echo "t $((${HOSTS#n0} * percent * 1000 + REPEAT * ${#cc}))"
END
    campaign submit --wait
    same '2 1 1 1 1 1' "$(sql 'SELECT count(DISTINCT run_hosts) FROM results_s GROUP BY repeat')"
    has "$(caveats)" '1 of 6 groups did not run in one job'
    campaign compare --by cc gcc intel --format jsonl >rows 2>notes
    same 'paired worse 5 5 3' "$(jq -r '"\(.method) \(.verdict) \(.n_a) \(.n_b) \(.change | round)"' rows)"
    has "$(cat notes)" 'partner'
}
