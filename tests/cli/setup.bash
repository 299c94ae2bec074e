#!/bin/bash
# Each test starts in an empty folder, on a machine that seems to have no scheduler.

load ../common

# Outside the test cluster, Slurm's commands would search the network for a controller.
setup_file() {
    export PLAIN_PATH=$BATS_RUN_TMPDIR/path
    if mkdir "$PLAIN_PATH" 2>/dev/null; then
        find /usr/bin/ -mindepth 1 -maxdepth 1 -regextype posix-extended \
            ! -regex '.*/(sbatch|srun|salloc|squeue|sacct|sacctmgr|scancel|scontrol|sinfo|qsub|bsub)' \
            -exec ln -s -t "$PLAIN_PATH" {} +
        ln -sf -t "$PLAIN_PATH" "$(command -v mpirun)" "$(command -v jq)"
    fi
}

setup() {
    export HOME=$BATS_TEST_TMPDIR/home
    unset XDG_CONFIG_HOME CAMPAIGN_CONFIG
    mkdir -p "$HOME/bin" "$HOME/work"
    PATH=$HOME/bin:$CAMPAIGN_BUILD/bin:$PLAIN_PATH:$BATS_LIBEXEC
    cd "$HOME/work" || return
}

# Other people's output is not kept in the repository.
use_public_samples() {
    SAMPLES=$SOURCE_ROOT/../shared/outputs
    [[ -d $SAMPLES ]] || skip 'no public samples'
}

command_names() {
    campaign --help | grep -oP '^  \K[a-z]+(?= +[A-Z])'
}

# planned OPTION...: "COUNT EXPERIMENT ...", of the runs that `plan` lists.
planned() {
    campaign plan --list "$@" | tail -n +2 | cut -d, -f1 | uniq -c | xargs
}

# ran_nothing_twice FILE: in which each start is a line that begins with a word for its run.
ran_nothing_twice() {
    [[ -s $1 ]] && same '' "$(cut -d ' ' -f 1 "$1" | sort | uniq -d)"
}

has_no_controller() {
    [[ ! -d $1/controller || $(campaign status --json --dir "$1" 2>/dev/null) != *'"controller": true'* ]]
}

# So that a test that fails half way leaves no job and no controller.
teardown() {
    local store tag
    while IFS= read -r store; do
        while IFS= read -r tag; do
            campaign cancel --dir "${store%/*}" --tag "$tag" 2>/dev/null || true
        done < <(sqlite3 -cmd '.timeout 20000' "$store" \
            "SELECT DISTINCT tag FROM runs WHERE state IN ('waiting', 'queued', 'running')" 2>/dev/null)
        eventually has_no_controller "${store%/*}"
    done < <(find "$HOME" -name results.db)
}
