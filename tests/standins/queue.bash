#!/bin/bash
# What the stand-ins for PBS and Cobalt share: a queue in ~/queue whose jobs really run, on this
# machine, though they are told of the hosts n01 to n04. A test steers it by files in that folder:
#
#   away      the server does not answer     stopped   no job starts
#   down      hosts out of service           closed    the queues take no jobs
#   most      jobs that a user may have      shortest  minutes that a job must ask for
#
# and by `qadmin ID HOW`, which ends a job: walltime, memory, node, admin or forget.
# Each call is noted in ~/queue/calls. The caller defines run_job and job_has_ended.

# The callers use these variables.
# shellcheck disable=SC2034
set -euo pipefail

QUEUE=$HOME/queue
HOSTS=(n01 n02 n03 n04)
ME=$(id -un)
COMMAND=${0##*/}
[[ -d $QUEUE/jobs ]] || mkdir -p "$QUEUE/jobs"
echo "$COMMAND $*" >>"$QUEUE/calls"

# fail STATUS LINE...
fail() {
    printf '%s\n' "${@:2}" >&2
    exit "$1"
}

# setting NAME DEFAULT
setting() {
    if [[ -e $QUEUE/$1 ]]; then echo "$(<"$QUEUE/$1")"; else echo "$2"; fi
}

is_down() {
    [[ -e $QUEUE/down && " $(<"$QUEUE/down") " == *" $1 "* ]]
}

# Sets `job` to its folder, and `name` and `state`: queued, running or over.
load_job() {
    job=$QUEUE/jobs/$1
    [[ -e $job/name ]] || return 1
    name=$(<"$job/name")
    state=queued
    [[ ! -e $job/pid ]] || state=running
    [[ ! -e $job/over ]] || state=over
}

live_jobs() {
    local folder
    for folder in "$QUEUE"/jobs/*; do
        [[ ! -e $folder/name || -e $folder/over ]] || echo "${folder##*/}"
    done
}

is_full() {
    [[ -e $QUEUE/most ]] && (($(live_jobs | wc -l) >= $(<"$QUEUE/most")))
}

# Sets `id` and `job`.
new_job() {
    id=101
    while [[ -e $QUEUE/jobs/$id ]] || ! mkdir "$QUEUE/jobs/$id" 2>/dev/null; do
        id=$((id + 1))
    done
    job=$QUEUE/jobs/$id
}

can_start() {
    local host
    [[ ! -e $QUEUE/stopped && ! -e $job/never ]] || return 1
    while read -r host; do
        ! is_down "$host" || return 1
    done <"$job/nodes"
}

# Leaves a process behind that starts the job in its time, in a session of its own, and waits for it.
enqueue() {
    echo "$1" >"$job/name.new"
    mv "$job/name.new" "$job/name"
    (
        cd "$HOME"
        until can_start; do
            [[ -e $job && ! -e $job/taken ]] || exit 0
            sleep 0.2
        done
        mkdir "$job/taken" || exit 0
        run_job &
        echo $! >"$job/pid.new"
        mv "$job/pid.new" "$job/pid"
        status=0
        wait $! || status=$?
        signal_job KILL
        job_has_ended "$status"
        : >"$job/over"
    ) </dev/null &>/dev/null &
}

# Like a real job, it inherits nothing. start_bare NAME=VALUE... PROGRAM
start_bare() {
    local sanitizers=("ASAN_OPTIONS=${ASAN_OPTIONS-}" "UBSAN_OPTIONS=${UBSAN_OPTIONS-}")
    exec setsid env -i --default-signal HOME="$HOME" USER="$ME" PATH=/usr/bin:/bin "${sanitizers[@]}" "$@"
}

# To every process of the job's session.
signal_job() {
    local pids
    mapfile -t pids < <(pgrep --session "$(<"$job/pid")")
    kill -s "$1" "${pids[@]}" 2>/dev/null || true
}

# end_job HOW
end_job() {
    echo "$1" >"$job/how"
    if mkdir "$job/taken" 2>/dev/null; then
        job_has_ended ''
        : >"$job/over"
        return
    fi
    until [[ -e $job/pid || -e $job/over ]]; do sleep 0.05; done
    [[ ! -e $job/over ]] || return 0
    if [[ $1 == node || $1 == forget ]]; then signal_job KILL; else signal_job TERM; fi
}

how_job_ended() {
    setting "jobs/${job##*/}/how" ''
}

qadmin() {
    load_job "${1%%.*}"
    end_job "$2"
}
