#!/bin/bash
# The suites in this folder run through links in tests/cli and tests/cluster, named SUITE_BACKEND.bats.
# These are the few things that a test does differently for each back end.

BACKEND=${BATS_TEST_FILENAME##*_}
BACKEND=${BACKEND%.bats}

if [[ $BACKEND == slurm ]]; then
    setup_file() { start_cluster; }
    own_bin() { echo "$CLUSTER/home/bin"; }
else
    own_bin() { echo ~/bin; }
    as_user() { "$@"; }
fi

# install_standin NAME FOLDER
install_standin() {
    local command commands=(qsub qstat qdel qadmin nodelist)
    [[ $1 == cobalt ]] || commands=(qsub qstat qdel qadmin qselect pbsnodes)
    mkdir -p "$2"
    for command in "${commands[@]}"; do
        ln -sf "$SOURCE_ROOT/tests/standins/$1" "$2/$command"
    done
}

# Writes s.yaml from its lines, with KEYS under `job`. The back end is left to be detected.
# job_spec KEYS LINE...
job_spec() {
    printf '%s\n' "job: {poll: 1s${1:+, $1}}" "${@:2}" >s.yaml
}

# gated_spec VALUES [KEYS]: in one job at a time, each run waits for the file `go`.
gated_spec() {
    write_gated_spec "$1"
    echo "job: {poll: 1s, max_jobs: 1${2:+, $2}}" >>s.yaml
}

# Behind what a test may put in ~/bin.
if [[ $BACKEND == pbs || $BACKEND == cobalt ]]; then
    eval "plain_$(declare -f setup)"
    setup() {
        plain_setup
        install_standin "$BACKEND" ~/standin
        mkdir ~/queue
        PATH=$HOME/bin:$HOME/standin:$PATH
        # The stand-ins' hosts are only names, which Open MPI must neither look up nor call.
        export OMPI_MCA_plm_rsh_agent=$SOURCE_ROOT/tests/standins/ssh OMPI_MCA_if_base_do_not_resolve=1
        export OMPI_MCA_plm_rsh_no_tree_spawn=1 OMPI_MCA_oob_tcp_if_include=lo
        export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
    }
fi

last_job() {
    sql 'SELECT job FROM jobs WHERE job IS NOT NULL ORDER BY length(job) DESC, job DESC LIMIT 1'
}

# As someone other than its owner would.
end_job() {
    case $BACKEND in
    local) kill -TERM -- "-$1" ;;
    slurm) as_admin scancel --batch --signal=TERM "$1" ;;
    *) qadmin "$1" admin ;;
    esac
}

job_is_gone() {
    case $BACKEND in
    local) is_gone "$1" ;;
    slurm) queue_is_empty ;;
    *) [[ -e ~/queue/jobs/${1%%.*}/over ]] ;;
    esac
}
