#!/usr/bin/env bats
# The io-load kernel on this machine, and the plan of its campaign.

load kernel

# On the build's disk, as /tmp may be in memory and lack direct I/O.
setup() {
    use_kernel io-load
    WORK=$(mktemp -d "$CAMPAIGN_BUILD/io-load.XXXXXX")
    cd "$WORK" || return
    mkdir a b
    SMALL=(--dir a --file-size 2M --seconds 20ms)
}

teardown() {
    rm -rf "$WORK"
}

populate() {
    kernel 1 --dir a --file-size 2M --op populate "$@" >out
}

# overwrite FILE OFFSET: with standard input.
overwrite() {
    dd of="$1" seek="$2" oflag=seek_bytes conv=notrunc status=none
}

cached_bytes() {
    fincore --bytes --noheadings --output RES "$1" | xargs
}

# on_mount OPTIONS...: from here on, each run of the kernel sees such a file system at "b".
on_mount() {
    unshare --map-root-user --mount true || skip "needs a mount namespace"
    export KERNEL PRELOAD MOUNT=$*
    eval "bare_$(declare -f kernel)"
    export -f bare_kernel
    # shellcheck disable=SC2016,SC2317
    kernel() {
        unshare --map-root-user --mount bash -c 'mount $MOUNT none b && bare_kernel "$@"' - "$@"
    }
}

@test "populate writes one file for each rank, folder and thread, once" {
    kernel 2 --dir a --dir b --threads 2 --file-size 1M --io-size 64K --op populate --verify >out
    same "$(echo {a,b}/io-load.{0,1}.{0,1})" "$(echo [ab]/*)"
    same 1048576 "$(stat -c %s [ab]/* | sort -u)"
    same 4 "$(cksum a/* | cut -d ' ' -f 1 | sort -u | wc -l)"
    every_row 'bytes == 8 * 2^20 && operations == 128'
    same "# dir: a # dir: b # op: populate" "$(head -n 3 out | xargs)"
}

@test "every engine writes the same bytes, which do not compress, whatever the I/O size" {
    populate --file-size 2000K --io-size 400K
    mv a/io-load.0.0 direct
    populate --file-size 2000K --io-size 8K --engine io_uring --depth 7
    cmp direct a/io-load.0.0
    populate --file-size 2000K --io-size 125 --engine cached
    cmp direct a/io-load.0.0
    (($(gzip <direct | wc -c) > 2048000))
}

@test "every engine reads and writes in either order, and its figures agree with each other" {
    local engine work
    for engine in direct cached io_uring; do
        for work in write:random read:sequential; do
            kernel 1 "${SMALL[@]}" --engine "$engine" --op "${work%:*}" --pattern "${work#*:}" \
                --io-size 8K --threads 2 --verify >out
            every_row 'operations >= 2 && bytes == operations * 8192 && seconds >= 0.02'
            every_row 'near(mib_per_s, bytes / 2^20 / seconds) && near(iops, operations / seconds)'
            every_row '0 < latency_median && latency_median <= latency_p99'
            # No more than the threads can have had in flight.
            every_row "latency_mean * iops <= 2.01 * $(sed -n 's/^# depth: //p' out)"
        done
    done
}

@test "only the cached engine goes through the page cache, and only io_uring through a ring" {
    populate
    preload <<'END'
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>
ssize_t pread(int file, void *data, size_t size, off_t offset)
{
    if (size == 12288)
        fputs("pread\n", stderr);
    return syscall(SYS_pread64, file, data, size, offset);
}
END
    local engine paths=''
    for engine in cached direct io_uring; do
        kernel 1 "${SMALL[@]}" --file-size 1200K --io-size 12K --engine "$engine" >out 2>calls
        paths+="$engine $(($(cached_bytes a/io-load.0.0) > 0)) $(sort -u calls);"
    done
    same "cached 1 pread;direct 0 pread;io_uring 0 ;" "$paths"
}

@test "sequential goes round the file in order, and random all over it" {
    populate
    preload <<'END'
#include <stdio.h>
#include <time.h>
#include <unistd.h>
#include <sys/syscall.h>
static _Thread_local long reads;
ssize_t pread(int file, void *data, size_t size, off_t offset)
{
    if (size == 4096 && ++reads)
        fprintf(stderr, "%ld\n", offset / 4096);
    return syscall(SYS_pread64, file, data, size, offset);
}
/* For a thread that reads, each read takes a millisecond. */
int clock_gettime(clockid_t clock, struct timespec *now)
{
    *now = (struct timespec){reads / 1000, reads % 1000 * 1000000};
    return 0;
}
END
    kernel 1 "${SMALL[@]}" --file-size 32K --io-size 4K --engine cached >out 2>blocks
    same "$(echo {0..7} {0..7} {0..5})" "$(xargs <blocks)"
    every_row 'operations == 20 && seconds == 0.02'
    kernel 1 "${SMALL[@]}" --file-size 32K --io-size 4K --engine cached --pattern random \
        --seconds 0.2 >out 2>blocks
    same "$(echo {0..7})" "$(sort -u blocks | xargs)"
    lacks "$(xargs <blocks)" "$(echo {0..7})"
}

@test "latencies are those of all ranks and threads together" {
    # On this clock, the write of a file's Nth block takes N times 10 microseconds, and 100 blocks
    # more on rank 1.
    preload <<'END'
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>
static _Thread_local long microseconds;
ssize_t pwrite(int file, const void *data, size_t size, off_t offset)
{
    microseconds += 10 * (offset / 4096 + 1 + 100 * atoi(getenv("OMPI_COMM_WORLD_RANK")));
    return syscall(SYS_pwrite64, file, data, size, offset);
}
int clock_gettime(clockid_t clock, struct timespec *now)
{
    *now = (struct timespec){0, microseconds * 1000};
    return 0;
}
END
    kernel 2 --dir a --op populate --file-size 400K --io-size 4K --threads 2 --engine cached >out
    every_row 'operations == 400 && seconds == 0.1505 && latency_mean == 1005e-6'
    every_row 'near(latency_median, 1000e-6) && near(latency_p99, 1980e-6)'
}

@test "verify finds one wrong byte, a block out of place, and another thread's file" {
    populate --threads 2
    cp a/io-load.0.1 good
    dd if=good bs=1 skip=70001 count=1 status=none | tr '\0-\377' '\1-\377\0' |
        overwrite a/io-load.0.1 70001
    fails 1 "*: 'a/io-load.0.1' is damaged at byte 70001; *" 1 "${SMALL[@]}" --threads 2 --verify
    cp good a/io-load.0.1
    head -c 4096 good | overwrite a/io-load.0.1 262144
    fails 1 "*: 'a/io-load.0.1' is damaged at byte 26214[4-6]; *" 1 "${SMALL[@]}" --threads 2 --verify
    cp good a/io-load.0.0
    fails 1 "*: 'a/io-load.0.0' does not end with what io-load writes; *" 1 "${SMALL[@]}" --verify
}

@test "a read refuses a file that is missing, short, sparse or only reserved" {
    populate --threads 3
    fails 1 "*: cannot open 'a/io-load.1.[012]': No such file or directory; run --op populate *" \
        3 "${SMALL[@]}" --threads 3
    fails 1 "*: 'a/io-load.0.0' is shorter than --file-size; *" 1 "${SMALL[@]}" --file-size 3M
    fallocate --punch-hole --offset 64K --length 64K a/io-load.0.0
    fails 1 "*: 'a/io-load.0.0' has holes; *" 1 "${SMALL[@]}"
    fallocate --length 2M a/io-load.0.0
    cksum a/io-load.0.0
    fails 1 "*: 'a/io-load.0.0' has holes; *" 1 "${SMALL[@]}" --engine cached
}

@test "a write fills a sparse file first, and never follows a link" {
    truncate --size 2M a/io-load.0.0
    kernel 1 "${SMALL[@]}" --op write --pattern random --io-size 4K --seconds 1ms --verify
    echo precious >mine
    ln -sf ../mine a/io-load.0.0
    fails 1 "*: cannot open 'a/io-load.0.0': *" 1 "${SMALL[@]}" --op write
    same precious "$(<mine)"
}

@test "a disk that is too small, or that fills up, gives one line" {
    on_mount -t tmpfs -o size=3m
    local options=(--dir b --engine cached --file-size 512K --io-size 4K)
    fails 1 "*: 'b' has 3.0 MiB free, and the files need 4.0 MiB more; *" \
        2 "${options[@]}" --op populate --threads 8
    # Each rank's files would fit.
    fails 1 "*: cannot write 'b/io-load.*': No space left on device; *" \
        3 "${options[@]}" --op populate --threads 4
    fails 1 "*: cannot write 'b/io-load.*': No space left on device; *" \
        3 "${options[@]}" --op write --threads 4
}

@test "a write that fails inside the ring gives one line" {
    ulimit -S -f 20000
    fails 1 "*: cannot write 'a/io-load.0.[01]': File too large; *" \
        1 --dir a --op populate --engine io_uring --threads 2 --file-size 32M
}

@test "direct I/O on a tmpfs is refused, though Linux would accept it" {
    on_mount -t tmpfs
    fails 1 "*: 'b' is a tmpfs, which has no device for direct I/O; *" 2 --dir a --dir b --op write
    fails 1 "*: 'b' is a tmpfs, *" 1 --dir b --op write --engine io_uring
    same "" "$(ls a)"
}

@test "a folder without direct I/O gives one line, and works with the cached engine" {
    on_mount -t ramfs
    fails 1 "*: 'b' does not support direct I/O; *" 3 --dir b --op write --threads 8
    kernel 1 --dir b --op write --engine cached --file-size 1M --seconds 1ms --verify
}

@test "a folder that is missing, a file, or given twice gives one line" {
    fails 1 "*: cannot use the folder 'c': No such file or directory; check --dir" 3 --dir a --dir c
    touch c
    fails 1 "*: 'c' is not a folder; check --dir" 1 --dir c
    fails 1 "*: 'a' and 'b/../a' are the same folder; give it once" 1 --dir a --dir b/../a
}

@test "options that are wrong, or wrong together, are refused" {
    fails 2 "direct I/O needs an --io-size that is a multiple of 512, not 1000; *" \
        3 --dir a --io-size 1kB --threads 4
    fails 2 "needs a --dir for its files; see --help" 1
    fails 2 "--engine takes direct, cached or io_uring, not 'aio'" 1 --dir a --engine aio
    fails 2 "--file-size (4096) must be a multiple of --io-size (1048576)" 1 --dir a --file-size 4K
    fails 2 "a --depth over 1 needs --engine io_uring" 1 --dir a --depth 2
    fails 2 "--op populate writes each file once, *" 1 --dir a --op populate --pattern random
    fails 2 "--numa takes the number of a node, not '-1'" 1 --dir a --numa -1
    fails 2 "give --numa once, or once for each --dir" 1 --dir a --numa 0 --numa 0
}

@test "numa binds the threads and their memory, or says that it cannot" {
    preload <<'END'
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>
ssize_t pwrite(int file, const void *data, size_t size, off_t offset)
{
    int policy = 0;
    unsigned long nodes[16] = {0};
    syscall(SYS_get_mempolicy, &policy, nodes, 1024, NULL, 0);
    fprintf(stderr, "policy %d, mask %lu\n", policy, nodes[0]);
    return syscall(SYS_pwrite64, file, data, size, offset);
}
END
    keep_to_one_cpu
    populate --numa 0 2>policies
    same "policy 2, mask 1" "$(sort -u policies)"
    every_row "cpus == $(numactl -N 0 nproc)"
    fails 1 "*: cannot bind to NUMA node 999; *" 2 "${SMALL[@]}" --dir b --numa 0 --numa 999 --threads 3
}

@test "threads that are bound to fewer CPUs than the host has draw a warning" {
    (($(nproc) > 1)) || skip "needs two CPUs"
    keep_to_one_cpu
    populate --threads 2 2>err
    has "$(<err)" "warning: 2 threads were bound to 1 of the host's CPUs"
    every_row 'cpus == 1'
    populate 2>err
    same "" "$(<err)"
}

@test "without liburing and libnuma it builds, works, and refuses their options by name" {
    make -s -C "$SOURCE_ROOT" BUILD="$WORK" IO_MODULES= CFLAGS= WERROR=-Werror \
        "$WORK/libexec/campaign/io-load"
    KERNEL=$WORK/libexec/campaign/io-load
    populate --verify
    fails 2 "--engine io_uring needs liburing; *" 1 --dir a --engine io_uring
    fails 2 "--numa needs libnuma; *" 1 --dir a --numa 0
}

@test "the help and the manual name every option of io-load" {
    help_names dir op pattern engine depth threads file-size io-size seconds numa verify
}

@test "the storage campaign sweeps 13 sizes with the threads and files that go with each" {
    PATH=$CAMPAIGN_BUILD/bin:$PATH
    campaign init storage
    run -0 campaign plan storage.yaml --scheduler local
    has "$output" "235 runs"
    lacks "$output" warning
    same "4,128,524288 8,128,524288 16,96,524288 32,96,524288 64,96,1048576 128,96,1048576 \
256,96,2097152 $(echo {512,1024,2048,4096,8192,16384},96,4194304)" \
        "$(campaign plan storage.yaml --scheduler local --list | grep ^sweep |
            cut -d , -f 4-6 | sort -nu | xargs)"
}
