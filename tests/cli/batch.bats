#!/usr/bin/env bats
# `campaign batch`, with scripts that contact no host.

# The scripts are expanded where they run.
# shellcheck disable=SC2016

load setup

hosts() {
    printf '%s\n' "$@" >mpi_hosts
}

# The hosts of each batch, as a,b c,d.
batch_files() {
    local file
    for file in tmp/mpi_hosts.*; do
        paste -sd , "$file"
    done | paste -sd ' '
}

# refuses WORDS [NAME=VALUE...] campaign ARGUMENT...
refuses() {
    run -2 env "${@:2}"
    has "$output" "$1"
    [[ ! -e tmp && ! -e batch.campaign ]]
}

@test "each batch gets its host file, its suffix and its count, and prints to its own file" {
    hosts n{01..20}
    write_script run_x 'echo "$MPI_HOSTS $LOGSUFFIX $* $(head -n 1 "$MPI_HOSTS") $OTHER"' 'echo aside >&2'
    OTHER=kept run -0 --separate-stderr campaign batch --wait run_x NP ff NP
    same "./run_x on the 20 hosts of mpi_hosts, in batches of at most 18 and at least 2
batch 1: 18 hosts, output in tmp/nohup.1.out
batch 2: 2 hosts, output in tmp/nohup.2.out
starting 2 batches of ./run_x, under the tag 'run_x-1'" "$output"
    same "$PWD/tmp/mpi_hosts.1 .1 18 ff NP n01 kept"$'\naside' "$(<tmp/nohup.1.out)"
    same "$PWD/tmp/mpi_hosts.2 .2 2 ff NP n19 kept"$'\naside' "$(<tmp/nohup.2.out)"
    has "$(campaign logs)" "batch 2 on n19,n20, attempt 1: done <=="$'\n'"$(<tmp/nohup.2.out)"
}

@test "hosts that are too few for a batch, or odd under -e, are left out and named" {
    write_script run_x :
    local last size least option batches words
    while IFS='|' read -r last size least option batches words; do
        rm -rf tmp
        seq "$last" >list
        sed -i 's/^/h/' list
        MPI_HOSTS=list BATCH_SIZE=$size MIN_BATCH_SIZE=$least run -0 campaign batch --wait ${option:+"$option"} run_x
        same "$batches" "$(batch_files)"
        same "$words" "$(grep 'left out' <<<"$output")"
    done <<'END'
7|4|||h1,h2,h3,h4 h5,h6,h7|
7|4||-e|h1,h2,h3,h4 h5,h6|left out h7, to keep the last batch even
7|4|4|-e|h1,h2,h3,h4|left out h5,h6,h7: too few for a batch of at least 4
3|2|||h1,h2|left out h3: too few for a batch of at least 2
3|2|1||h1,h2 h3|
END
}

@test "lines are counted and copied as they are, and batches of the same hosts run at once" {
    printf '\xef\xbb\xbf# rack\r\na\r\n\r\na\r\n  # spare\r\n \r\na\r\na\r\n b slots=4 # fast\r\nc:4' >mpi_hosts
    write_script run_x 'echo "$1" >>started' 'until [[ -e go ]]; do sleep 0.05; done'
    printf 'job: {scheduler: slurm, max_jobs: 1, slots: 2}\n' >config
    CAMPAIGN_CONFIG=config BATCH_SIZE=2 campaign batch run_x NP
    same "a,a a,a  b slots=4 # fast,c:4" "$(batch_files)"
    eventually has_started 3
    same "2 2 2" "$(xargs <started)"
    touch go
    eventually is_finished
    same "a a b,c" "$(exported run_hosts)"
}

@test "a line that names several hosts draws a warning" {
    hosts a 'n[1-3]'
    write_script run_x 'echo "$1"'
    run -0 campaign batch --wait run_x NP
    has "$output" "mpi_hosts:2:1: warning: this line names 3 hosts, but counts as one"
    same 2 "$(<tmp/nohup.1.out)"
}

@test "all that follows the script reaches it as typed" {
    as_typed=(-e --help -- -j4 '' 'a b' '$(touch hit)' "it's" '{{size}} $x' $'two\nlines\r' 'é*' --)
    mkdir "it's \$odd" && cd "it's \$odd"
    hosts a b
    # Without a first line that names a shell, as nohup allows.
    echo 'printf "[%s]" "$@"' >'my script'
    chmod +x 'my script'
    campaign batch --wait 'my script' "${as_typed[@]}"
    same "$(printf '[%s]' "${as_typed[@]}")" "$(<tmp/nohup.1.out)"
}

@test "a failed batch is tried once and shown, and retry runs just that one again" {
    hosts a b c d
    write_script run_x 'echo "$LOGSUFFIX $BATCH_SIZE" >>started' '[[ -e mended ]] || ! grep c "$MPI_HOSTS" || exit 7' 'echo fine'
    BATCH_SIZE=2 run -1 campaign batch --wait run_x
    has "$(campaign status)" "1 failed: exit status 7"
    has "$(campaign logs --failed)" $'batch 2 on c,d, attempt 1: exit status 7 <==\nc'
    touch mended
    hosts x y
    campaign retry --wait
    same ".1 2,.2 2,.2 2" "$(sort started | paste -sd ,)"
    same fine "$(<tmp/nohup.2.out)"
    run -0 campaign status
    lacks "$output" "went without"
}

@test "hosts tells the passed, the failed and the left out apart, also after a retry" {
    hosts a b c d e
    write_script run_x '[[ -e mended ]] || ! grep c "$MPI_HOSTS"'
    BATCH_SIZE=2 run -1 campaign batch --wait run_x
    same "a,good b,good c,unsure d,unsure e,untested" "$(verdicts)"
    touch mended
    campaign retry --wait
    same "a,good b,good c,good d,good e,untested" "$(verdicts)"
}

@test "every call runs afresh, and a retry of an earlier one keeps to its own hosts" {
    hosts a b
    write_script run_x 'xargs <"$MPI_HOSTS" | tee -a started'
    campaign batch --wait run_x
    campaign batch --wait run_x
    hosts c d
    campaign batch --wait run_x
    has "$(campaign status)" "Tag run_x-3: 1 done"
    campaign retry --redo --tag run_x-1 --wait
    same "a b,a b,c d,a b" "$(paste -sd , started)"
    same "c d,c,d" "$(<tmp/nohup.1.out),$(batch_files)"
}

@test "output shows while a batch runs, without a limit, and a later call does not mix with it" {
    hosts a b
    write_script run_slow 'echo early' 'until [[ -e go ]]; do sleep 0.05; done' 'echo late'
    write_script run_x 'echo second'
    campaign batch run_slow
    eventually grep -q early tmp/nohup.1.out
    same 0 "$(sqlite3 -cmd '.timeout 20000' batch.campaign/results.db 'SELECT seconds FROM run')"
    run -0 campaign batch --wait run_x
    has "$output" "an earlier call is still running"
    touch go
    campaign resume --wait
    same second "$(<tmp/nohup.1.out)"
    has "$(campaign logs --tag run_slow-1)" $'early\nlate'
}

@test "--time stops a batch" {
    hosts a b
    write_script run_x 'sleep 600'
    run -1 campaign batch --time 1s --wait run_x
    has "$output" "timed out after 1s"
}

@test "bad sizes, hosts, scripts and options are refused before anything is written" {
    write_script run_x :
    refuses "MPI_HOSTS='mpi_hosts': not found" campaign batch run_x
    hosts a b c
    refuses "MPI_HOSTS='good': not found" MPI_HOSTS=good campaign batch run_x
    for size in 0 -2 two 2.0 99999999999; do
        refuses "BATCH_SIZE='$size': it must be a whole number from 1" BATCH_SIZE=$size campaign batch run_x
    done
    refuses "MIN_BATCH_SIZE='0': it must be a whole" MIN_BATCH_SIZE=0 campaign batch run_x
    refuses " BATCH_SIZE='3': with -e it must be an even number" BATCH_SIZE=3 campaign batch -e run_x
    refuses "MIN_BATCH_SIZE='3': with -e it must be an even number" MIN_BATCH_SIZE=3 campaign batch -e run_x
    refuses "MIN_BATCH_SIZE='20' is more than the BATCH_SIZE of 18" MIN_BATCH_SIZE=20 campaign batch run_x
    refuses "MIN_BATCH_SIZE='2' is more than the BATCH_SIZE of 1" BATCH_SIZE=1 campaign batch run_x
    refuses "mpi_hosts: a batch needs at least 4 usable hosts, not 3" MIN_BATCH_SIZE=4 campaign batch run_x
    refuses "too few arguments" campaign batch -e
    refuses "there is no script ./true" campaign batch true
    refuses "./mpi_hosts is not executable" campaign batch mpi_hosts
    refuses "use run_batch_cabletest" campaign batch run_cabletest
    refuses "--time: " campaign batch --time 90 run_x
    refuses "slurm needs a time limit" campaign batch --scheduler slurm run_x
    seq -f 'h%.0f' 100001 >many
    refuses "many: this is past the limit of 100000 host batches" \
        MPI_HOSTS=many BATCH_SIZE=1 MIN_BATCH_SIZE=1 campaign batch run_x
    hosts a 'b$(id)'
    refuses "mpi_hosts:2:1: bad host" campaign batch run_x
    touch batch.yaml
    refuses "batch.campaign is the state folder of batch.yaml; give another with --dir" campaign batch run_x
}

@test "nothing starts if tmp can't be written" {
    hosts a b
    write_script run_x 'touch started'
    touch tmp
    run -3 campaign batch run_x
    has "$output" tmp
    rm tmp
    campaign batch --wait run_x
    same 1 "$(sql 'SELECT count(*) FROM runs')"
}
