#!/usr/bin/env bats
# The tutorial, as an ordinary user types it on a login node.

load setup
load ../manual

setup_file() {
    start_cluster
}

as_reader() {
    as_user "$@"
}

@test "the tutorial works word for word, and its last runs go through Slurm" {
    try_page docs/tutorial.md
    same 'cluster,slurm default,local' "$(sql 'SELECT DISTINCT tag, scheduler FROM jobs ORDER BY tag')"
}
