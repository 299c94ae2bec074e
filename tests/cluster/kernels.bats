#!/usr/bin/env bats
# The campaigns p2p and storage, across the nodes of a real Slurm cluster.

load setup

setup_file() {
    start_cluster
}

@test "p2p's 14 points run in one job, between two nodes, bound to a NUMA node" {
    ignore_leaks
    wrap srun
    campaign init p2p
    campaign submit --profile quick --set numa=0 --wait
    runs_are 'done' 14
    has "$(campaign plot)" 'bandwidth (MiB/s)'
    same 1 "$(sql 'SELECT count(*) FROM jobs')"
    same "$(sql 'SELECT count(*) FROM attempts')" "$(grep -c 'pmix numactl -N 0 -m 0 p2p' srun.calls)"
    same "block,1 spin,1" "$(sql 'SELECT wait, median > 0 FROM results_latency ORDER BY wait')"
    same "pull,12 push,12" "$(sql 'SELECT op, sum(mib_per_s > 0) FROM results_bandwidth GROUP BY op')"
    [[ $(campaign logs "$(sql 'SELECT run_id FROM results_latency LIMIT 1')") =~ hosts:\ n0.\ n0. ]]
}

@test "storage populates two folders from two nodes, and then sweeps them" {
    ignore_leaks
    as_user mkdir a b
    campaign init storage
    campaign submit --profile quick --set 'folders=[a,b]' --wait
    runs_are 'done' 13
    has "$(campaign plot)" '99th-percentile latency'
    same "$(echo {a,b}/io-load.{0,1}.{0..3})" "$(echo [ab]/*)"
    same $((16 * 8 << 20)) "$(sql 'SELECT bytes FROM results_populate')"
    same "cached,4 direct,4 io_uring,4" "$(sql "SELECT engine, count(*) FROM results_sweep
        WHERE bytes = operations * io_kib * 1024 AND bytes > 0 AND run_hosts LIKE 'n0_,n0_'
        GROUP BY engine")"
}

@test "a folder that only one node lacks ends io-load on all of them, with that node's name" {
    ignore_leaks
    as_user --host n01 mkdir /tmp/local
    cat >s.yaml <<'END'
nodes: 2
job: {nodelist: 'n[01-02]'}
run: |
  launch io-load --dir /tmp/local --engine cached --op write --threads 4 2>err && exit 1
  grep '^io-load' err >said
END
    campaign submit --wait
    same "io-load: n02: cannot use the folder '/tmp/local': No such file or directory; check --dir" "$(<said)"
}
