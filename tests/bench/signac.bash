#!/bin/bash
# signac-flow as a peer, for the python3 on PATH.

python=$(type -P python3 || true)

# With no PATH, flow finds no scheduler to ask.
has_signac() {
    [[ $python ]] && PATH=/nonexistent "$python" -c 'import flow' 2>/dev/null && return
    echo "signac-flow is not installed: the python3 on PATH can't import flow."
    return 1
}

# signac_project JOBS: in this folder. A job is done once it has the file `out`.
signac_project() {
    cat >project.py <<'PYTHON'
import flow


class Project(flow.FlowProject):
    pass


@Project.post.isfile("out")
@Project.operation(cmd=True, with_job=True)
def echo(job):
    return f'echo "result: {job.sp.i}" >out'


if __name__ == "__main__":
    Project().main()
PYTHON
    "$python" -c "import signac
project = signac.init_project()
for i in range($1):
    project.open_job({'i': i}).init()"
}
