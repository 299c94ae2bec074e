description: Latency and bandwidth between two nodes, with Mochi's margo-p2p programs

vars:
  sandbox: sandbox   # a folder that holds spack/
  packages: [mochi-margo, mochi-ssg]
  numa: 1
  verbs: verbs://
  rxm: ofi+verbs;ofi_rxm://mlx5_0:3339

# The runs' times, and 5 minutes for the prologue, fill this one job exactly.
job:
  scheduler: cobalt   # or slurm, or pbs
  time: 20m
  max_jobs: 1
  launcher: mpirun -f "$HOSTFILE" -n "$NP" numactl -N "$numa" -m "$numa"
  # account: my-project
  # partition: my-queue
nodes: 2
env: {FI_MR_CACHE_MAX_COUNT: 0}
prologue: |
  HOME=$(realpath -e "$sandbox")
  . "$HOME/spack/share/spack/setup-env.sh"
  spack load $packages
  spack find --loaded
parse: margo

experiments:
  latency:
    grid:
      wait, iterations, transport: [[block, 100000, $verbs], [spin, 10000, $rxm]]
    time: 30s
    run: |
      if [[ $wait == spin ]]; then set -- -t 0,0; fi
      launch margo-p2p-latency -i "$iterations" -n "$transport" "$@"
    plots: {title: Round trips, x: wait, y: med, log: y, labels: {med: median}}
  bandwidth:
    grid: {wait: [block, spin], bytes: [1048576, 8388608, 1000000], concurrency: [1, 8]}
    let: {transport: case when wait = 'spin' and bytes = 1048576 then rxm else verbs end}
    time: 70s
    run: |
      if [[ $wait == spin ]]; then set -- -t 0,0; fi
      launch margo-p2p-bw -x "$bytes" -n "$transport" -c "$concurrency" -D 20 "$@"
    plots: {title: Bandwidth, kind: bar, x: bytes, y: mib_per_s, by: [wait, concurrency], facet: op,
            labels: {mib_per_s: bandwidth, bytes: size}}
