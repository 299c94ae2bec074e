#!/bin/bash
# Counting, with strace, what a local job asks of the file system.

# trace_calls FILE COMMAND...: the metadata calls and syncs of the command and its descendants.
trace_calls() {
    strace -f -C -y -o "$1" -e trace=%file,%%stat,getdents64,fsync,fdatasync "${@:2}"
}

# A line for a spec, by which the jobs that follow add their calls to the file `trace`.
tracing_prologue() {
    printf 'prologue: |\n  [[ -v TRACED ]] || TRACED=1 exec %s\n' \
        "$(strace() { printf '%q ' strace -A "$@"; } && trace_calls "$PWD/trace") bash \"\$0\""
}

# calls_here FILE: those about a path under the current folder, which stands for the shared one.
# The kernel answers getcwd from memory.
calls_here() {
    sed -E 's|AT_FDCWD<[^>]*>, "/|"/|' "$1" | grep -E '^[0-9]+ +[a-z0-9_]+\(' | grep -F "$(pwd -P)" |
        grep -v ' getcwd('
}

metadata_calls() {
    calls_here "$1" | grep -cvE '^[0-9]+ +f(data)?sync\('
}

syncs() {
    calls_here "$1" | grep -cE '^[0-9]+ +f(data)?sync\('
}

# start_late_job FILE STATE: traces one more job of the first submission, as if it had been queued.
start_late_job() {
    CAMPAIGN_ELEMENT=999999 trace_calls "$1" bash "$2/jobs/1/script.sh"
}
