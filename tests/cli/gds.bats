#!/usr/bin/env bats
# The bundled campaign gds: with NVIDIA's gdsio in CPU-only mode, and with stand-ins for what needs GPUs.

load setup

GDS_TOOLS=${CAMPAIGN_BUILD%/sanitized}/gds-tools/gds/tools
ONE_RUN=(--set op=read --set io_kib=1024 --where 'repeat = 1')

# machine NODE...: stand-ins for a machine that has a GPU on each of these NUMA nodes.
machine() {
    local node
    unset CUDA_VISIBLE_DEVICES NVIDIA_VISIBLE_DEVICES
    export GPUS=0
    for node; do
        mkdir -p "sys/bus/pci/devices/0000:a$GPUS:00.0"
        echo "$node" >"sys/bus/pci/devices/0000:a$GPUS:00.0/numa_node"
        GPUS=$((GPUS + 1))
    done
    cp "$SOURCE_ROOT"/tests/standins/{gdsio,nvidia-smi,sudo} "$HOME/bin"
    [[ -e gds.yaml ]] || campaign init gds
    sed -i 's|"/sys/|"sys/|' gds.yaml
}

# The real gdsio and mpstat, and no nvidia-smi. However busy the machine, a timed run outlasts its mpstat.
real_tools() {
    [[ -x $GDS_TOOLS/gdsio ]] || skip "gdsio is not installed: see tests/conda"
    export GDS_TOOLS MPSTAT CUDA_VISIBLE_DEVICES=''
    MPSTAT=$(command -v mpstat)
    cat >"$HOME/bin/gdsio" <<'END'
#!/bin/bash
"$GDS_TOOLS/gdsio" "$@" || exit
[[ $1 != -T ]] || until [[ -e sampled.$RUN_ID ]]; do sleep 0.05; done
END
    cat >"$HOME/bin/mpstat" <<'END'
#!/bin/bash
"$MPSTAT" "$@"
touch "sampled.$RUN_ID"
END
    chmod +x "$HOME"/bin/*
    campaign init gds
    SMALL=(--set transfer=cpu_only --set io_kib=1024 --set max_threads=2 --set max_mib=4 --set seconds=2
        --set monitor_delay=0s --set monitor_seconds=1 --profile quick)
}

# Each call is a tag of its own, with a fresh record of calls.
submit() {
    rm -f ./*.calls
    campaign submit gds.yaml --wait --tag "t$(date +%s%N)" --set prefix=m "$@"
}

# mapping OPTION...: FOLDER:GPU, or FOLDER:GPU:NODE, for each folder of one run.
mapping() {
    submit "${ONE_RUN[@]}" --set transfer=direct "$@" || return
    sed -E 's/^.* -i 1024K //; s|-D m/([^ ]+)/gds -w 96 -d |\1:|g; s/ -n /:/g' gdsio.calls
}

@test "gds has 390 runs, 468 across sockets and 20 when quick, and populate comes on top" {
    campaign init gds
    same "390 sweep" "$(planned)"
    same "468 sweep" "$(planned --set cross_socket=on)"
    same "20 sweep" "$(planned --profile quick)"
    same "1 populate 390 sweep" "$(planned --set populate=on)"
    run -0 campaign plan gds.yaml
    lacks "$output" warning
}

@test "threads and file size follow the I/O size" {
    machine 0
    submit --set op=write --set transfer=direct --where 'repeat = 1'
    same "4K:128:512M 8K:128:512M 16K:96:512M 32K:96:512M 64K:96:1024M 128K:96:1024M 256K:96:2048M$(
        printf ' %sK:96:4096M' 512 1024 2048 4096 8192 16384)" "$(awk '{print $10 ":" $14 ":" $4}' gdsio.calls | xargs)"
    submit --set op=write --set transfer=direct --profile quick
    same "64K:32:512M 128K:32:512M 512K:24:2048M 1024K:24:2048M 4096K:24:2048M" \
        "$(awk '{print $10 ":" $14 ":" $4}' gdsio.calls | xargs)"
}

@test "populate comes first, then each operation and transfer has its own command line" {
    machine 0 1
    submit --set populate=on --set cross_socket=on --set io_kib=4 --where 'repeat = 1'
    local op path folders='-D m/0/GPU0/gds -w 128 -d 1 -n 0 -D m/0/GPU1/gds -w 128 -d 0 -n 1'
    same "-s 4096M -V -I 1 -x 0 -i 1M -D m/0/GPU0/gds -w 128 -d 0 -n 0 -D m/0/GPU1/gds -w 128 -d 1 -n 1
$(for op in 0 1; do
        for path in 0 2 1 '0 -b' '0 -p' 0; do
            echo "-T 45 -s 512M -I $op -x $path -i 4K $folders"
        done
    done)" "$(<gdsio.calls)"
    same "direct,GPUD via_cpu,CPU_GPU cpu_only,CPUONLY unregistered,GPUD nvlink,GPUD compat,GPUD" \
        "$(exported transfer,xfer_type -e sweep --where "op = 'read'")"
    same "false false,false false,false false,true true" "$(tail -n 4 cufile.calls | paste -sd ,)"
}

@test "one GPU keeps its folder across sockets, and has no -n where sysfs knows no node" {
    machine 1
    same "0/GPU0:0:1" "$(mapping)"
    same "0/GPU0:0:1" "$(mapping --set cross_socket=on)"
    machine -1
    same "0/GPU0:0" "$(mapping)"
}

@test "two GPUs swap folders across sockets on each mount, while the NUMA nodes stay" {
    machine 0 1
    same "0/GPU0:0:0 0/GPU1:1:1 1/GPU0:0:0 1/GPU1:1:1" "$(mapping --set mounts=2)"
    same "0/GPU0:1:0 0/GPU1:0:1 1/GPU0:1:0 1/GPU1:0:1" "$(mapping --set mounts=2 --set cross_socket=on)"
}

@test "eight GPUs are reversed across sockets, and at most half of them are 1, 3, 5 and so on" {
    machine 3 3 1 1 7 7 5 5
    same "0/GPU0:0:3 0/GPU1:1:3 0/GPU2:2:1 0/GPU3:3:1 0/GPU4:4:7 0/GPU5:5:7 0/GPU6:6:5 0/GPU7:7:5" "$(mapping)"
    same "0/GPU0:7:3 0/GPU1:6:3 0/GPU2:5:1 0/GPU3:4:1 0/GPU4:3:7 0/GPU5:2:7 0/GPU6:1:5 0/GPU7:0:5" \
        "$(mapping --set cross_socket=on)"
    same "0/GPU0:1:3 0/GPU1:3:1 0/GPU2:5:7 0/GPU3:7:5" "$(mapping --set gpus=4)"
    same "0/GPU0:7:3 0/GPU1:5:1 0/GPU2:3:7 0/GPU3:1:5" "$(mapping --set gpus=4 --set cross_socket=on)"
    same "0/GPU0:0:3 0/GPU1:1:3 0/GPU2:2:1 0/GPU3:3:1 0/GPU4:4:7" "$(mapping --set gpus=5)"
}

@test "only visible GPUs are used, each with the NUMA node of the device behind its number" {
    machine 3 3 1 1 7 7 5 5
    same "0/GPU0:0:5 0/GPU1:1:1" "$(CUDA_VISIBLE_DEVICES=6,GPU-2 mapping --set gpus=8)"
    same "0/GPU0:0:3 0/GPU1:1:3 0/GPU2:2:1" "$(NVIDIA_VISIBLE_DEVICES=0,1,2 mapping)"
    same "0/GPU0:1:7" "$(NVIDIA_VISIBLE_DEVICES=all CUDA_VISIBLE_DEVICES=0,4 mapping --set gpus=1)"
}

@test "without a direct path or NVLink, the runs that claim one fail, and their output is kept" {
    machine 0
    NO_GDS=1 run -1 submit "${ONE_RUN[@]}" --set cross_socket=on
    same "via_cpu cpu_only compat" "$(exported transfer)"
    runs_are failed 3
    run -0 campaign logs --failed
    has "$output" "cuFile driver open error"
    has "$output" "-x 0 -b -i 1024K -D m/0/GPU0/gds"
    has "$output" "no NVLink here"
}

@test "a direct run fails if cuFile logs that it used compatibility mode all the same" {
    machine 0
    NO_GDS=forced run -1 submit "${ONE_RUN[@]}" --set 'transfer=[direct,compat]'
    has "$output" "running in compatible mode"
    same compat "$(exported transfer)"
}

@test "a report of another operation, transfer or thread count fails the run" {
    machine 0
    local edit
    for edit in s/READ/WRITE/ s/GPUD/CPU_GPU/ 's/Threads: 96/Threads: 95/'; do
        GDSIO_EDIT=$edit run -1 submit "${ONE_RUN[@]}" --set transfer=direct
        has "$output" check
        same '[]' "$(campaign export --format json)"
    done
}

@test "nothing is measured after a populate that verified nothing" {
    machine 0
    GDSIO_EDIT=/READ/d run -1 submit "${ONE_RUN[@]}" --set transfer=direct --set populate=on --set populate_x=1
    runs_are failed 1
    runs_are blocked 1
    same "-s 4096M -V -I 1 -x 1 -i 1M -D m/0/GPU0/gds -w 128 -d 0 -n 0" "$(sort -u gdsio.calls)"
}

@test "switch_driver loads nvidia_fs for direct runs, and unloads it only while a compat run lasts" {
    machine 0
    for word in on Yes; do
        : >gdsio.calls
        submit "${ONE_RUN[@]}" --set 'transfer=[direct,cpu_only,compat]' --set "switch_driver=$word" --tag "$word"
        same "sudo -n modprobe nvidia_fs,-x 0,-x 1,sudo -n modprobe -r nvidia_fs,-x 0,sudo -n modprobe nvidia_fs" \
            "$(sed -E 's/.*(-x .).*/\1/' gdsio.calls | paste -sd ,)"
    done
}

@test "the real gdsio populates, reads and writes without a GPU, with mpstat's CPU shares in the CSV" {
    real_tools
    submit "${SMALL[@]}" --set populate=on --set mounts=2
    same "4194304 4194304 4194304 4194304" "$(stat -c %s m/{0,1}/GPU0/gds/gdsio.* | xargs)"
    campaign export -e sweep >gds.csv
    same "read|READ|CPUONLY|4|1|1 write|WRITE|CPUONLY|4|1|1" "$(sqlite3 :memory: '.import --csv gds.csv gds' \
        "SELECT op, io_type, xfer_type, threads_out, throughput + 0 > 0, usr || sys || irq GLOB '*.*.*.*' FROM gds" | xargs)"
}

@test "the real gdsio yields no row from files that are missing or too short" {
    real_tools
    run -1 submit "${SMALL[@]}" --set op=read
    has "$(campaign logs --failed 2>&1)" "unable to open file m/0/GPU0/gds/gdsio.0"
    truncate -s 2M m/0/GPU0/gds/gdsio.{0,1}
    run -1 submit "${SMALL[@]}" --set op=read
    has "$output" dataset_total_kib
    same '[]' "$(campaign export --format json)"
}
