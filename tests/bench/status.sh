#!/bin/bash
# Milliseconds for `status` of a million runs, half done, against that of a thousand and signac-flow's.
# shellcheck source=tests/bench/reading.bash
source "${0%/*}/reading.bash"

runs=$((1000000 / SCALE)) few_runs=1000 calls=20
python=$(type -P python3 || true)

repeat_status() {
    for ((call = 0; call < calls; call++)); do
        campaign status "$1/s.yaml" >shown || return
    done
}

# time_status FOLDER RUNS: each folder has a cluster of its own.
time_status() {
    local seconds
    seconds=$(PATH=$PWD/$1/simulated/bin:$PATH wall_seconds repeat_status "$1")
    grep -q "^Tag default: $(($2 / 2)) done, $(($2 / 2)) queued" shown || { cat shown >&2 && return 1; }
    awk "BEGIN { print 1000 * $seconds / $calls }"
}

many() {
    time_status many "$runs"
}

few() {
    time_status few "$few_runs"
}

# With no PATH, flow finds no scheduler to ask.
signac_flow() {
    local seconds
    seconds=$(cd peer && wall_seconds env PATH=/nonexistent "$python" project.py status)
    awk "BEGIN { print 1000 * $seconds }"
}

fill_peer() (
    mkdir peer && cd peer
    cat >project.py <<'PYTHON'
import flow


class Project(flow.FlowProject):
    pass


@Project.post.isfile("out")
@Project.operation(cmd=True, with_job=True)
def work(job):
    return "echo >out"


Project().main()
PYTHON
    "$python" -c "import signac
project = signac.init_project()
for i in range($few_runs):
    job = project.open_job({'i': i}).init()
    if i % 2:
        open(job.fn('out'), 'w').close()"
    env PATH=/nonexistent "$python" project.py status 2>/dev/null | grep "^work  *$((few_runs / 2)) " >/dev/null
)

controllers=()

start_controller() {
    PATH=$PWD/$1/simulated/bin:$PATH campaign resume --serve --dir "$1/s.campaign" &
    controllers+=($!)
    until [[ -d $1/s.campaign/controller ]]; do
        kill -0 $!
        sleep 0.1
    done
}

clean_up() {
    ((!${#controllers[@]})) || kill "${controllers[@]}"
    wait
    rm -rf few many peer
}

trap clean_up EXIT
mkdir few many
(cd few && fill_store s "$few_runs" 1 0 2 1)
(cd many && fill_store s "$runs" 1 0 $((runs / 1000)) $((runs / 2000)))

has_peer=false
if [[ $python ]] && PATH=/nonexistent "$python" -c 'import flow' 2>/dev/null; then
    has_peer=true
    fill_peer
else
    echo "signac-flow is not installed: the python3 on PATH can't import flow."
fi

# measure SITUATION
measure() {
    heading "$runs runs" "$few_runs"
    in_turns many few | report "ms for status $1" 0 2
    "$has_peer" || return 0
    heading "signac-flow" "$runs runs"
    in_turns signac_flow many | report "ms for status $1" 50
}

# With no controller, status also asks the scheduler, here a shell script, and stores its answer.
measure "with no controller"
start_controller few
start_controller many
measure "beside a controller"
