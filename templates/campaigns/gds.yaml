description: Storage into GPU or host memory, by each path that NVIDIA's gdsio offers

vars:
  prefix: /mnt/gds     # the files are in PREFIX/0/GPU0/gds, PREFIX/0/GPU1/gds, PREFIX/1/...
  mounts: 1
  gpus: all
  populate: off        # on the first time: it writes max_threads x max_mib into each folder
  populate_x: 0        # gdsio's -x for that: 1 where cuFile cannot use the folders
  cross_socket: off
  switch_driver: off   # on unloads nvidia_fs for the compat runs, through sudo
  transfers: [direct, via_cpu, cpu_only, unregistered, nvlink, compat]
  io_sizes: {from: 4, to: 16384, times: 2}
  max_threads: 128     # for sizes up to small_kib; three quarters of them above it
  small_kib: 8
  max_mib: 4096
  seconds: 45
  monitor_delay: 5s
  monitor_seconds: 30
profiles:
  quick:
    vars: {transfers: [direct, via_cpu], io_sizes: [64, 128, 512, 1024, 4096], max_threads: 32, small_kib: 128, max_mib: 2048}
    experiments: {sweep: {repeats: 1}}

exclusive: true
job: {max_jobs: 1}
env: {CUDA_DEVICE_ORDER: PCI_BUS_ID}   # so that gdsio counts GPUs as nvidia-smi does
prologue: |
  PATH+=:/usr/local/cuda/gds/tools
  # map_folders THREADS CROSSED: sets `visible` to the GPUs and `folders` to gdsio's options.
  map_folders() {
    local all count step m i gpu node bus
    all=$(nvidia-smi --query-gpu=index --format=csv,noheader 2>/dev/null) || all=
    read -ra visible <<<"$(tr ',\n' '  ' <<<"${all:+${CUDA_VISIBLE_DEVICES-$all}}")"
    case ${NVIDIA_VISIBLE_DEVICES:-all} in
      all | void) ;;
      none) visible=() ;;
      *) visible=("${visible[@]:0:$(tr , ' ' <<<"$NVIDIA_VISIBLE_DEVICES" | wc -w)}") ;;
    esac
    count=${gpus/all/${#visible[@]}}
    count=$((${#visible[@]} && count > ${#visible[@]} ? ${#visible[@]} : count ? count : 1))
    step=$((count * 2 <= ${#visible[@]} ? 2 : 1))   # 2 takes the GPUs 1, 3, 5, ...
    folders=()
    for ((m = 0; m < mounts; m++)); do
      for ((i = 0; i < count; i++)); do
        mkdir -p "$prefix/$m/GPU$i/gds"
        gpu=$(($2 ? count - 1 - i : i))
        folders+=(-D "$prefix/$m/GPU$i/gds" -w "$1" -d $(((gpu + 1) * step - 1)))
        ((${#visible[@]})) || continue
        bus=$(nvidia-smi -i "${visible[(i + 1) * step - 1]}" --query-gpu=pci.bus_id --format=csv,noheader)
        bus=${bus,,}
        node=$(<"/sys/bus/pci/devices/${bus#0000}/numa_node")
        ((node < 0)) || folders+=(-n "$node")
      done
    done
    echo "folders: $((mounts * count))"
  }

experiments:
  populate:
    where: flag(populate)
    time: 4h
    run: |
      map_folders "$max_threads" 0
      set -x
      gdsio -s "${max_mib}M" -V -I 1 -x $((${#visible[@]} ? populate_x : 1)) -i 1M "${folders[@]}"
    metrics: {verified_kib: 'IoType: READ .* DataSetSize: \d+/(\d+)'}   # gdsio can fail with status 0
    plots: []

  sweep:
    needs: populate
    grid: {op: [read, write], transfer: $transfers, io_kib: $io_sizes}
    let:
      crossed: flag(cross_socket)
      switched: flag(switch_driver)
      threads: case when io_kib <= small_kib then max_threads else ceil(max_threads * 3 / 4) end
      file_mib: ceil(max_mib / case when io_kib < 64 then 8 when io_kib < 256 then 4 when io_kib < 512 then 2 else 1 end)
    where: crossed or transfer != 'nvlink'
    repeats: 3
    time: 3m
    before: |
      case $switched,$transfer in
        1,compat) sudo -n modprobe -r nvidia_fs ;;
        1,direct | 1,unregistered | 1,nvlink) sudo -n modprobe nvidia_fs ;;
      esac
    after: if [[ $switched,$transfer == 1,compat ]]; then sudo -n modprobe nvidia_fs; fi
    run: |
      map_folders "$threads" "$crossed"
      # Left to itself, cuFile falls back to compatibility mode while gdsio still reports GPUD.
      export CUFILE_{ALLOW,FORCE}_COMPAT_MODE=false CUFILE_LOGFILE_PATH=$RUN_DIR/cufile.log
      case $transfer in
        direct) path=(-x 0) ;;
        via_cpu) path=(-x 2) ;;
        cpu_only) path=(-x 1) ;;
        unregistered) path=(-x 0 -b) ;;
        nvlink) path=(-x 0 -p); [[ $(nvidia-smi topo -m) =~ NV[0-9] ]] || { echo "no NVLink here" >&2; exit 1; } ;;
        compat) path=(-x 0); export CUFILE_{ALLOW,FORCE}_COMPAT_MODE=true ;;
        *) echo "unknown transfer '$transfer'; see the var transfers" >&2; exit 1 ;;
      esac
      declare -A ops=([read]=0 [write]=1)
      set -x
      gdsio -T "$seconds" -s "${file_mib}M" -I "${ops[$op]}" "${path[@]}" -i "${io_kib}K" "${folders[@]}"
      # A cufile.json can overrule the environment.
      [[ $transfer == compat ]] || ! grep -sE 'in(to)? compat(ible)? mode|compat mode enabled' "$CUFILE_LOGFILE_PATH"
    parse: gdsio
    metrics: {folders: '^folders: (\d+)'}
    monitor: {run: mpstat 1 "$monitor_seconds", delay: $monitor_delay, parse: mpstat}
    check:
      - io_type = upper(op)
      - xfer_type = case transfer when 'via_cpu' then 'CPU_GPU' when 'cpu_only' then 'CPUONLY' else 'GPUD' end
      - threads_out = folders * threads
      - dataset_total_kib = folders * threads * file_mib * 1024   # gdsio makes do with files that are too short
    plots:
      title: Throughput and CPU use by transfer type
      x: io_kib
      y: [throughput, usr + sys + irq + soft]
      by: transfer
      facet: op
      labels: {io_kib: I/O size, usr + sys + irq + soft: CPU in use (%)}
