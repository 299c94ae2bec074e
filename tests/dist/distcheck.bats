#!/usr/bin/env bats
# `make distcheck`: an ordinary user installs campaign in each of three ways, deletes what it came
# from, and runs `load` to CSV, locally and through Slurm.

load ../cluster/setup

setup_file() {
    ((EUID == 0)) || return 0
    export CLUSTER=$BATS_FILE_TMPDIR/cluster
    "$TESTCLUSTER" start "$CLUSTER"
}

# install_from NAME FILE SCRIPT: runs the script beside a copy of the file, to fill ~/NAME.
install_from() {
    if [[ ! -e $CLUSTER/home/$1 ]]; then
        as_user mkdir download
        cp -R "$2" download
        chown -R --reference=download download
        as_user bash -ec "cd download; $3"
        rm -r download
    fi
    ln -s "$CLUSTER/home/$1/bin/campaign" "$CLUSTER/home/bin"
    has "$(campaign doctor)" "built, in $CLUSTER/home/$1/libexec/campaign"
    as_user test -s "$CLUSTER/home/$1/share/man/man1/campaign.1"
}

install_source_archive() {
    install_from source "$CAMPAIGN_BUILD"/campaign-*-src.tar.gz \
        'tar xf campaign-*.tar.gz; make -C campaign-*/ -j4 install PREFIX=~/source'
}

install_static_archive() {
    install_from static "$CAMPAIGN_BUILD"/campaign-*-linux-*.tar.gz \
        'tar xf campaign-*.tar.gz; make -C campaign-*/; mv campaign-*/ ~/static; rm -r ~/static/kernels'
}

install_clone() {
    git clone --quiet --bare --no-hardlinks "$SOURCE_ROOT" "$BATS_TEST_TMPDIR/campaign.git"
    # shellcheck disable=SC2016
    install_from clone "$BATS_TEST_TMPDIR/campaign.git" \
        'git clone "file://$PWD/campaign.git"; make -C campaign -j4 install PREFIX=~/clone'
}

@test "from the source archive, load runs locally" {
    install_source_archive
    check_load_campaign local
}

@test "from the source archive, load runs on the cluster" {
    install_source_archive
    check_load_crosses_nodes
}

@test "from the static archive, load runs locally" {
    install_static_archive
    check_load_campaign local
}

@test "from the static archive, load runs on the cluster" {
    install_static_archive
    check_load_crosses_nodes
}

@test "from a git URL, load runs locally" {
    install_clone
    check_load_campaign local
}

@test "from a git URL, load runs on the cluster" {
    install_clone
    check_load_crosses_nodes
}

@test "jobs that Slurm holds run after their installation has made way for another" {
    install_source_archive
    rm "$CLUSTER/home/bin/campaign"
    install_static_archive
    as_user cp -R ../static p
    ln -sf "$PWD/p/bin/campaign" "$CLUSTER/home/bin"
    # shellcheck disable=SC2016
    wrap sbatch 'exec $real --hold "$@"'
    campaign init load
    campaign submit load.yaml --profile quick
    local held jobs
    jobs=$(sql 'SELECT job FROM jobs')
    held=$(as_user squeue --noheader --format %F | sort -u | paste -sd ,)
    rm -r p
    ln -sf "$CLUSTER/home/source/bin/campaign" "$CLUSTER/home/bin"
    rm "$CLUSTER/home/bin/sbatch"
    as_user scontrol release "$held"
    campaign resume --wait
    runs_are 'done' 8
    same "$jobs" "$(sql 'SELECT job FROM jobs')"
    same 181 "$(campaign export | wc -l)"
}
