#!/usr/bin/env bats
# `make install` and `make uninstall`, and what an upgrade or a move does to jobs.

load setup

make_here() {
    env -u MAKEFLAGS make -s -C "$SOURCE_ROOT" -o all BUILD="$CAMPAIGN_BUILD" "$@"
}

files_in() {
    (cd "$1" && find "${@:2}" -type f | sort)
}

@test "install puts all that was built under DESTDIR and PREFIX, for all to read, and uninstall takes only that" {
    local root="$HOME/a 'stage'/opt/\$(x) y"
    mkdir -p "$root"/{bin,share/campaign}
    touch "$root"/{bin/other,share/campaign/mine}
    umask 077
    make_here install DESTDIR="$HOME/a 'stage'" PREFIX="/opt/\$\$(x) y"
    same "$(files_in "$CAMPAIGN_BUILD" bin libexec share)" \
        "$(files_in "$root" bin libexec share ! -name other ! -name mine ! -name installed-files)"
    same "" "$(find "$root"/*/* ! -perm -444 -o -perm /022 -o -path '*/libexec/*' ! -perm -111)"
    has "$("$root/bin/campaign" doctor --scheduler local)" "built, in $root/libexec/campaign"

    make_here uninstall DESTDIR="$HOME/a 'stage'" PREFIX="/opt/\$\$(x) y"
    same "bin/other share/campaign/mine" "$(files_in "$root" bin libexec share | xargs)"
    same "$root/share/campaign" "$(find "$root" -name '*campaign*')"
}

@test "an upgrade removes what the new version lacks" {
    make_here install PREFIX=~/p
    touch ~/p/libexec/campaign/retired
    echo libexec/campaign/retired >>~/p/share/campaign/installed-files
    make_here install PREFIX=~/p
    same "$(ls "$CAMPAIGN_BUILD/libexec/campaign")" "$(ls -A ~/p/libexec/campaign)"
}

@test "a tilde in PREFIX is the home folder, and a PREFIX that can't serve is refused" {
    make_here install 'PREFIX=~/p'
    [[ -x ~/p/bin/campaign ]]
    run -2 make_here install PREFIX=p
    has "$output" "give an absolute path"
    run -2 make_here install PREFIX=/dev/null/p
    has "$output" "Without root, try: make install PREFIX="
    run -2 make_here uninstall PREFIX=~/q
    has "$output" "campaign is not installed in $HOME/q"
}

@test "the module file finds its prefix, after a move and through a link" {
    make_here install PREFIX=~/p
    mv ~/p ~/q
    mkdir ~/modules
    ln -s ~/q/share/modulefiles/campaign ~/modules/tool
    local version
    version=$(campaign --version)
    export MODULEPATH=~/modules
    run -0 env -u MANPATH modulecmd bash load "tool/${version#* }"
    has "$output" ~/q/bin
    lacks "$output" MANPATH
    eval "$(MANPATH=/site/man modulecmd bash load "tool/${version#* }")"
    same ~/q/bin/campaign "$(command -v campaign)"
    same ~/q/share/man:/site/man "$MANPATH"
}

@test "the sanitized build has the oldest SQLite that make accepts" {
    [[ -e ${CAMPAIGN_BUILD%/sanitized}/old-sqlite/sqlite3.pc ]] || skip "SQLite 3.26 is not installed: see tests/conda"
    local version
    version=$(pkg-config --modversion sqlite3)
    ! is_sanitized || version=$(sed -n 's/.* sqlite3:\([0-9.]*\):.*/\1.0/p' "$SOURCE_ROOT/Makefile")
    spec 'grid: {i: [1]}'
    campaign submit --wait
    same "$version" "$(sql 'SELECT sqlite_version()')"
}

# Installs a version whose kernel `which-version` prints that word.
install_version() {
    make_here install PREFIX=~/p
    write_script ~/p/libexec/campaign/which-version "echo v: $1"
}

# The first job waits in its prologue, before it looks for its worker, as one in the queue would.
submit_held_job() {
    PATH=~/p/bin:$PATH
    spec 'grid: {i: [1, 2]}' 'job: {max_jobs: 1, runs_per_job: 1}' 'run: which-version' \
        "prologue: touch $PWD/held; until [[ -e $PWD/go ]]; do sleep 0.05; done" "metrics: {v: 'v: (.*)'}"
    campaign submit
    eventually test -e held
    eventually compgen -G 's.campaign/controller/*'
}

@test "after an upgrade, a queued job runs what it was submitted with, and the next gets the new" {
    install_version old
    submit_held_job
    install_version new
    touch go
    eventually is_finished
    same "old new" "$(exported v)"
    same 2,2 "$(sql 'SELECT count(*), (SELECT count(*) FROM attempts) FROM jobs')"
}

@test "a controller gives way to the program that replaces it" {
    install_version old
    submit_held_job
    write_script ~/p/bin/next "echo \"\$*\" >$PWD/succeeded" "exec $CAMPAIGN_BUILD/bin/campaign \"\$@\""
    mv ~/p/bin/next ~/p/bin/campaign
    PATH=$CAMPAIGN_BUILD/bin:$PATH
    touch go
    eventually test -s succeeded
    same "resume --serve --dir $PWD/s.campaign" "$(<succeeded)"
    eventually is_finished
}

@test "a campaign finishes though its installation is removed while a job is queued" {
    install_version old
    submit_held_job
    rm -r ~/p
    hash -r
    touch go
    eventually is_finished
    same "old old" "$(exported v)"
    same 2 "$(sql 'SELECT count(*) FROM jobs')"
}

@test "an installation that was moved, and is called through a link, finds its kernels" {
    install_version old
    mv ~/p ~/"a b"
    ln -s ~/"a b/bin/campaign" ~/bin
    spec 'run: which-version' "metrics: {v: 'v: (.*)'}"
    campaign submit --wait
    same old "$(exported v)"
}

@test "a state folder that can hold no programs leaves jobs with the installed ones" {
    ((EUID == 0)) || skip "mounting needs root"
    install_version old
    spec 'run: which-version' "metrics: {v: 'v: (.*)'}"
    mkdir scratch
    run -0 unshare --mount sh -ec 'mount -t tmpfs -o noexec none scratch
        ~/p/bin/campaign submit s.yaml --wait --dir scratch/s; grep "^exec" scratch/s/jobs/1/script.sh'
    has "$output" "exec $HOME/p/libexec/campaign/campaign-worker"
}
