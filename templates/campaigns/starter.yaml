description: A first campaign, to edit into your own

# Every combination is a run, which finds its values in the environment.
grid:
  size: [1, 2, 4]
  mode: [read, write]
repeats: 2

# Bash. For an MPI program: launch ./my-benchmark --size "$size"
run: |
  echo "$mode of $size on $HOSTS"
  echo "result: $((size * 100))"
metrics:
  result: 'result: (\S+)'

time: 1m
# nodes: 2
# ranks_per_node: 4
# prologue: module load openmpi
# job: {partition: debug, account: my-project}
