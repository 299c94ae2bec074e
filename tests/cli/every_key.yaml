# A sound spec with every key, for against_loader.py to spoil one at a time.
description: Every key
vars: {spare: 1, most: 4, sizes: {from: 1, to: 4, step: 2, keep_end: yes}}
profiles:
  quick: {repeats: 1}
experiments:
  scan:
    run: echo "rate 1"
    metrics: {rate: {regex: 'rate (\d+)', from: stdout, unit: MB/s, better: higher, optional: false}}
    parse: {format: table}
    hosts:
      list: [n1, n2]
      partition: batch
      batch: 2
      min_batch: 2
      even: true
      leftover: overlap
      isolate: false
      judge: [{metric: rate, tolerance: 20%, between: [a, b], better: higher}]
  listed: {run: 'true', hosts: {file: hosts.txt}}
  cleared: {run: 'true', hosts: {good: scan}}
  build: {run: 'true', order: shuffled, time: 5m, nodes: 1, ranks_per_node: '2'}
  measure:
    grid: [{n: {from: 1, to: $most, times: 2}, 'a, b': [[1, 2], [3, 4]], mode: [x, y]}]
    let: {twice: 2 * n}
    where: n > 0
    repeats: {min: 2, max: 4, metric: rate, within: 5%}
    order: {pair: mode}
    needs: [build]
    inputs: [hosts.txt]
    prologue: 'true'
    before: 'true'
    run: 'true'
    after: 'true'
    monitor:
      run: 'true'
      delay: 1s
      parse: {regex: '(?<heat>\d+)'}
      metrics: {watts: '(\d+) W'}
    env: {LEVEL: 3}
    files: {input: {template: hosts.txt}}
    ranks: $n
    cpus_per_rank: 1
    gpus_per_node: 0
    memory: [1G, 2GiB]
    exclusive: 'off'
    time: [90s, '00:02:00']
    attempts: 2
    parse: {regex: '(?<size>\d+) (?<rate>\d+)', from: stderr, keys: [size]}
    derive: {cost: size / rate}
    columns: {cost: {unit: s, better: lower, metric: true}}
    check: [rate > 0]
    plots:
      - {x: size, y: [rate], by: [n], facet: [mode], over: [a], where: n > 0, kind: line, log: xy,
         title: Rates, symmetric: false, labels: {rate: Rate}}
    job:
      scheduler: slurm
      partition: batch
      account: physics
      qos: normal
      constraint: fast
      reservation: ours
      nodelist: n1
      options: [--switches=1]
      time: 1h30m
      max_jobs: 2
      runs_per_job: 4
      template: local.sh
      poll: 30s
      slots: 1
      launch_options: [--cpu-bind=cores]
      launcher: mpirun
