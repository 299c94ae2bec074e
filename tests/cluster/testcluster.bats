#!/usr/bin/env bats
# The test cluster itself: that it is a real one, is sealed off, and goes away.

# Quoted commands are expanded inside the cluster, and bats runs each test in a subshell.
# shellcheck disable=SC2016,SC2030,SC2031

load ../common

setup_file() {
    ((EUID == 0)) || return 0
    export TESTCLUSTER=$BATS_TEST_DIRNAME/../testcluster
    export CLUSTER=$BATS_FILE_TMPDIR/cluster
    "$TESTCLUSTER" start "$CLUSTER"
}

teardown_file() {
    ((EUID != 0)) || "$TESTCLUSTER" stop "$CLUSTER"
}

setup() {
    ((EUID == 0)) || skip "the test cluster needs root"
    SECOND=$BATS_TEST_TMPDIR/second
}

teardown() {
    ((EUID != 0)) || "$TESTCLUSTER" stop "$SECOND"
}

inside() {
    "$TESTCLUSTER" run "$CLUSTER" "$@"
}

# A build whose only program, campaign, prints the given word.
make_build() {
    BUILD=$BATS_TEST_TMPDIR/build-$1
    mkdir -p "$BUILD/bin" "$BUILD/libexec/campaign"
    printf '#!/bin/sh\necho %s\n' "$1" >"$BUILD/bin/campaign"
    touch "$BUILD/libexec/campaign/$1"
    chmod 700 "$BUILD/bin/campaign"
}

# hold_namespaces CLUSTER HOST...: keeps them open, or another cluster could be given their numbers.
hold_namespaces() {
    local host pid held
    NAMESPACES=()
    for host in "${@:2}"; do
        read -r pid _ <"$1/hosts/$host"
        exec {held}<"/proc/$pid/ns/pid"
        NAMESPACES+=(-e "$(readlink "/proc/self/fd/$held")")
    done
}

held_processes() {
    find /proc/[0-9]*/ns -name pid -printf '%l %h\n' 2>/dev/null | grep -F "${NAMESPACES[@]}" || true
}

@test "eight nodes are idle in batch, and two of them in short" {
    run inside sinfo --noheader --format '%P %l %T %N'
    [ "$output" = $'batch* 1:00:00 idle n[01-08]\nshort 5:00 idle n[07-08]' ]
}

@test "a job submitted by tester runs as tester on other hosts" {
    inside sbatch --wait --nodelist 'n[02-04]' --nodes 3 --output job.out \
        --wrap 'srun sh -c "echo \$(id -un)@\$(uname -n)"'
    [ "$(sort "$CLUSTER/home/job.out" | xargs)" = "tester@n02 tester@n03 tester@n04" ]
}

@test "run chooses the user and the host, and passes on stdin and the exit status" {
    run inside sh -c 'echo "$(id -un) $(uname -n) $(cat)"; exit 7' <<<hello
    [ "$status" -eq 7 ]
    [ "$output" = "tester login hello" ]
    [ "$(inside --root --host n05 sh -c 'echo "$(id -un) $(uname -n)"')" = "root n05" ]
}

@test "run drops the caller's environment and files, but keeps sanitizer options" {
    SBATCH_PARTITION=x UBSAN_OPTIONS=halt_on_error=1 run inside sh -c \
        'echo "${SBATCH_PARTITION-unset} $UBSAN_OPTIONS $HOME"; ls /proc/$$/fd'
    [ "${lines[*]}" = "unset halt_on_error=1 $CLUSTER/home 0 1 2" ]
}

@test "run stays in the caller's folder only when that is under the home folder" {
    inside mkdir work
    cd "$CLUSTER/home/work"
    [ "$(inside pwd -P)" = "$CLUSTER/home/work" ]
    cd /usr
    [ "$(inside pwd -P)" = "$CLUSTER/home" ]
}

@test "a signal sent to run reaches the command" {
    "$TESTCLUSTER" run "$CLUSTER" sh -c \
        'trap "exit 42" INT; touch trapping; for i in $(seq 300); do sleep 0.1; done' &
    local pid=$! result=0
    eventually test -e "$CLUSTER/home/trapping"
    kill -INT "$pid"
    wait "$pid" || result=$?
    [ "$result" -eq 42 ]
}

@test "a host has a route to the cluster's network and to no other" {
    for host in login n01; do
        [ "$(inside --host "$host" ip route | cut -d ' ' -f 1)" = 10.77.0.0/24 ]
    done
}

@test "installing again replaces the programs" {
    for version in old new; do
        make_build "$version"
        "$TESTCLUSTER" install "$CLUSTER" "$BUILD"
        [ "$(inside --host n08 campaign)" = "$version" ]
        [ "$(ls "$CLUSTER/prefix/libexec/campaign")" = "$version" ]
    done
}

@test "a killed node loses its processes, and runs jobs again once started" {
    hold_namespaces "$CLUSTER" n06
    [ -n "$(held_processes)" ]
    "$TESTCLUSTER" kill-node "$CLUSTER" n06
    [ -z "$(held_processes)" ]
    run inside --host n06 true
    [ "$output" = "testcluster: host n06 is down" ]

    "$TESTCLUSTER" start-node "$CLUSTER" n06
    [ "$(inside timeout 30 srun --nodelist n06 uname -n)" = n06 ]
}

@test "scratch is a small disk that all hosts share, rebooted ones too, and that only they see" {
    "$TESTCLUSTER" kill-node "$CLUSTER" n05
    "$TESTCLUSTER" start-node "$CLUSTER" n05
    inside sh -c 'echo shared >../scratch/note'
    [ "$(inside --host n05 cat ../scratch/note)" = shared ]
    [ -z "$(ls -A "$CLUSTER/scratch")" ]
    run inside --host n01 fallocate --length 65MiB ../scratch/large
    [[ $output == *"No space left on device" ]]
}

@test "slurmctld can be stopped, and knows its jobs when started again" {
    local job
    job=$(inside sbatch --parsable --hold --wrap true)
    "$TESTCLUSTER" stop-slurmctld "$CLUSTER"
    [ -z "$(inside ss -Hltn 'sport = :6817')" ]
    "$TESTCLUSTER" start-slurmctld "$CLUSTER"
    [ "$(inside squeue --noheader --jobs "$job" --format %r)" = JobHeldUser ]
    inside scancel "$job"
}

@test "a second cluster, with accounting, runs beside the first and records tester's job" {
    "$TESTCLUSTER" start "$SECOND" --accounting
    "$TESTCLUSTER" run "$SECOND" timeout 30 srun --job-name second true
    is_recorded() {
        [ "$("$TESTCLUSTER" run "$SECOND" sacct -nXP -o jobname,user,state)" = \
            "second|tester|COMPLETED" ]
    }
    eventually is_recorded
    run inside squeue --noheader --states all --name second
    [ "$status" -eq 0 ]
    [ -z "$output" ]
}

@test "stop leaves nothing behind, and may be called twice" {
    local etc links litter=litter-$RANDOM$RANDOM
    etc=$(cat /etc/hosts /etc/passwd /etc/group)
    links=$(ls /sys/class/net)

    "$TESTCLUSTER" start "$SECOND"
    "$TESTCLUSTER" run "$SECOND" sbatch --wrap 'touch running; sleep 600'
    for host in login n03; do
        "$TESTCLUSTER" run "$SECOND" --host "$host" sh -c \
            "touch /tmp/$litter /dev/shm/$litter; setsid --fork sleep 600" &>/dev/null
    done
    eventually test -e "$SECOND/home/running"
    hold_namespaces "$SECOND" login n0{1..8}
    [ "$(held_processes | wc -l)" -gt 18 ]

    "$TESTCLUSTER" stop "$SECOND"
    [ -z "$(held_processes)" ]
    [ -z "$(pgrep --full "$SECOND")" ]
    [ ! -e "$SECOND" ]
    [ ! -e "/tmp/$litter" ]
    [ ! -e "/dev/shm/$litter" ]
    [ "$(grep -cF "$SECOND" /proc/mounts)" -eq 0 ]
    [ "$(ls /sys/class/net)" = "$links" ]
    [ "$(cat /etc/hosts /etc/passwd /etc/group)" = "$etc" ]
    "$TESTCLUSTER" stop "$SECOND"
}

@test "start and stop refuse a folder that holds something else" {
    local folder=$BATS_TEST_TMPDIR/precious
    mkdir "$folder"
    touch "$folder/thesis"
    run "$TESTCLUSTER" start "$folder"
    [ "$status" -eq 1 ]
    [ "$output" = "testcluster: $folder is neither new nor empty" ]
    run "$TESTCLUSTER" stop "$folder"
    [ "$status" -eq 1 ]
    [ "$output" = "testcluster: $folder is not a test cluster" ]
    [ "$(ls -A "$folder")" = thesis ]
}

@test "a daemon that fails has its log shown, and the cluster is removed" {
    printf '#!/bin/sh\necho out of order\nexit 1\n' >"$BATS_TEST_TMPDIR/slurmctld"
    chmod +x "$BATS_TEST_TMPDIR/slurmctld"
    # The stand-in is visible in this mount namespace only.
    run unshare --mount sh -c 'mount -n --bind "$1" /usr/sbin/slurmctld && "$2" start "$3"' - \
        "$BATS_TEST_TMPDIR/slurmctld" "$TESTCLUSTER" "$SECOND"
    [ "$status" -eq 1 ]
    [ "${lines[0]}" = "out of order" ]
    [ ! -e "$SECOND" ]
    [ -z "$(pgrep --full "$SECOND")" ]
}

@test "shell gives tester the build and job control, and stops its cluster afterwards" {
    make_build installed
    run script --quiet --return --command "$TESTCLUSTER shell $BUILD" /dev/null <<'END'
[[ -o monitor ]] && echo "seen $(id -un) $(campaign) $HOME"
exit
END
    [ "$status" -eq 0 ]
    local pattern='seen tester installed (/tmp/testcluster\.[[:alnum:]]+)/home'
    [[ $output =~ $pattern ]] || false
    [ ! -e "${BASH_REMATCH[1]}" ]
}
