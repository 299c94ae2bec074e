#!/usr/bin/env bats
# The store under faults: lost files, kills, a full disk, and readers in the way.

# The specs' scripts are expanded by their runs.
# shellcheck disable=SC2016,SC2030,SC2031

load setup
load ../shims/faults

DB=s.campaign/results.db
JOURNAL=s.campaign/store.journal

# Two tags, a need, a retry, a failed check, a changed reading, and replaced and dropped runs.
make_history() {
    cat >s.yaml <<'EOF'
experiments:
  first:
    grid: {i: [1, 2, 3], word: ["a\tb\\n", é]}
    run: ((i != 2 || ATTEMPT > 1)) && printf 'x\ty\n0%s.50\t\\t\n7\tplain\n' "$i"
    parse: table
  second:
    needs: first
    grid: {i: [1, 2]}
    run: echo "v $i w $RANDOM"
    metrics: {v: 'v (\d+)'}
    check: v < 2
EOF
    run -1 campaign submit --wait
    cp "$DB" older.db
    run -1 campaign retry --redo -e second --wait
    sed -i "s/i: \[1, 2, 3\]/i: [1, 2]/; s/metrics: {/&w: 'w (.*)', /" s.yaml
    run -1 campaign submit --wait
    campaign submit --tag other --where 'i = 1' --wait
}

all_exports() {
    campaign export --tag default
    campaign export --tag default --all --failed --format json
    campaign export --tag other --all
} 2>/dev/null

content() {
    sqlite3 "$DB" .dump | grep -Ev '^INSERT INTO (poll|journal) '
}

is_stopped() {
    [[ $(ps -o stat= -p "$1") == T* ]]
}

@test "a store that is deleted, emptied or overwritten is noticed, and rebuilt to the last byte" {
    make_history
    local exports tables damage copies=0
    exports=$(all_exports)
    tables=$(content)
    has "$exports" '"replaced"'
    echo 'run: "true"' >another.yaml
    campaign submit another.yaml --wait
    mv another.campaign/results.db another.db
    rm -r another.yaml another.campaign
    for damage in "rm $DB" "truncate -s 0 $DB" "seq 9999 >$DB" "cp another.db $DB" "truncate -s 9000 $DB"; do
        eval "$damage"
        cp "$DB" damaged 2>/dev/null && copies=$((copies + 1))
        run -3 campaign export
        has "$output" "campaign doctor --rebuild"
        run -3 campaign submit
        has "$output" "campaign doctor --rebuild"
        campaign doctor --rebuild
        ((!copies)) || cmp damaged "$DB.old$copies"
        same "$exports" "$(all_exports)"
        same "$tables" "$(content)"
    done

    # An older copy needs no rebuilding, and takes no harm from it.
    cp older.db "$DB"
    same "$exports" "$(all_exports)"
    campaign resume --once
    same "$tables" "$(content)"
    cp older.db "$DB"
    campaign doctor --rebuild
    same "$tables" "$(content)"

    # The other way round, and then back again from the journal that this gives.
    for damage in "rm $JOURNAL" "truncate -s -9 $JOURNAL" "sed -i s/second/secund/ $JOURNAL"; do
        eval "$damage"
        run -3 campaign doctor --scheduler local
        has "$output" "campaign doctor --rebuild"
        run -0 campaign doctor --rebuild
        has "$output" "store.journal from results.db"
        rm "$DB"
        campaign doctor --rebuild
        same "$exports" "$(all_exports)"
    done
}

@test "an unfinished campaign carries on from a rebuilt store, and runs nothing twice" {
    write_gated_spec '[1, 2, 3, 4, 5]'
    campaign submit -j 2 --once
    eventually runs_are running 2
    campaign cancel --where 'i = 5'
    rm "$DB"
    run -0 campaign doctor --rebuild
    has "$output" "'campaign resume' carries on"
    touch go
    run -1 campaign resume --wait
    same "1 2 3 4" "$(sort started | paste -sd ' ')"
    same "1 2 3 4" "$(exported v)"
    same 2 "$(sql 'SELECT count(*) FROM jobs')"
}

@test "where store and journal have both lost work, the rebuild refuses and changes nothing" {
    printf '%s\n' 'grid: {i: [1]}' 'run: "true"' >s.yaml
    campaign submit --wait
    cp "$JOURNAL" shorter
    campaign submit --set 'i=[1, 2]' --wait
    cp shorter "$JOURNAL"
    echo rubbish >"$DB"
    run -3 campaign doctor --rebuild
    has "$output" "store.journal ends before pools/1/2.block was made"
    same rubbish "$(cat "$DB"*)"
    cmp shorter "$JOURNAL"
}

@test "what a crash left at the journal's end is dropped, but damage before that is never skipped" {
    printf '%s\n' 'grid: {i: [1]}' 'run: "true"' >s.yaml
    campaign submit --wait
    cp "$JOURNAL" whole
    cp "$DB" older.db
    head -c 300 whole >>"$JOURNAL"
    campaign resume --once
    cmp whole "$JOURNAL"

    campaign retry --redo --wait
    cp "$JOURNAL" longer
    # A dash in the body, and where the digest begins, which is how an unfinished record looks.
    local at
    for at in 99 52; do
        cp longer "$JOURNAL"
        printf - | dd of="$JOURNAL" bs=1 seek=$(($(stat -c %s whole) + at)) conv=notrunc status=none
        cp "$JOURNAL" damaged
        cp older.db "$DB"
        run -3 campaign resume --once
        has "$output" "store.journal is damaged after byte $(stat -c %s whole)"
        cmp damaged "$JOURNAL"
    done
}

kill_rebuild() {
    run -137 faulty FAULT=kill FAULT_AT="$1" campaign doctor --rebuild --dir "$2"
    [[ ! -e keeps_working ]] || same "$(cat expected)" "$(campaign export --dir "$2")"
    campaign doctor --rebuild --dir "$2"
    same "$(cat expected)" "$(campaign export --dir "$2")"
}

@test "a rebuild of the store or of the journal can be killed at each of its writes" {
    printf '%s\n' 'grid: {i: [1, 2]}' 'run: "true"' >s.yaml
    campaign submit --wait
    campaign export >expected
    mkdir journal
    cp -a s.campaign expected journal
    touch keeps_working
    at_each_write kill_rebuild campaign doctor --rebuild
    cd journal
    truncate -s -9 "$JOURNAL"
    at_each_write kill_rebuild campaign doctor --rebuild
}

# Leaves one submit with all of this to do: results to ingest, a run to retry, needs that are met or
# still open, an edit that changes two runs and drops two, and jobs to submit.
prepare_busy_pass() {
    cat >s.yaml <<'EOF'
job: {max_jobs: 1}
experiments:
  a:
    grid: {i: [1, 2]}
    run: echo "a$i.$ATTEMPT" >>"$EXECUTED"; ((i == 2 && ATTEMPT == 1)) || echo "v $i"
    metrics: {v: v (.*)}
  b:
    needs: a
    prologue: ": a pool of its own"
    grid: {i: [1, 2], k: [1, 2]}
    run: echo "b$i$k.$ATTEMPT" >>"$EXECUTED"; echo "v old"
    metrics: {v: v (.*)}
EOF
    EXECUTED=$PWD/executed campaign submit --once
    eventually workers_have_left 1
    same "a1.1 a2.1" "$(paste -sd ' ' executed)"
    sed -i 's/k: \[1, 2\]/k: [1]/; s/v old/v new/' s.yaml
}

finish_busy_pass() {
    campaign submit --wait --dir "$1"
    same "a,1,,1,1 a,2,,2,2 b,1,1,new,1 b,2,1,new,1" \
        "$(exported experiment,i,k,v,run_attempts --all --dir "$1")"
    same "a2.2 b11.1 b21.1" "$(sort "$EXECUTED" | paste -sd ' ')"
}

kill_pass() {
    export EXECUTED=$2.executed
    run -137 faulty FAULT=kill FAULT_AT="$1" campaign submit --once --dir "$2"
    finish_busy_pass "$2"
}

@test "killed at each durable write of a pass in turn, the controller resumes to the same export" {
    prepare_busy_pass
    at_each_write kill_pass campaign submit --once
    local kind
    for kind in 'sync .*store.journal' 'sync .*results.db' 'rename .*block' 'link .*claim' 'rename .*script.sh'; do
        grep -q "^$kind$" writes
    done
}

fill_disk() {
    # The last writes need no room.
    (($1 < $(wc -l <writes) - 6)) || return 0
    export EXECUTED=$2.executed
    run -3 faulty FAULT=full FAULT_AT="$1" campaign submit --once --dir "$2"
    has "$output" "the disk is full"
    finish_busy_pass "$2"
}

@test "a disk that fills in the middle of a pass gives status 3, and loses nothing" {
    prepare_busy_pass
    # A commit has six writes, so every seventh meets each of them in turn.
    STRIDE=7 at_each_write fill_disk campaign submit --once
}

@test "a controller with nothing to do adds nothing to the journal" {
    write_gated_spec '[1]'
    campaign submit --once
    eventually runs_are running 1
    campaign resume --once
    cp "$JOURNAL" before
    campaign resume --once
    cmp before "$JOURNAL"
}

@test "an export that nobody reads holds up no ingest, and stays as it began" {
    printf '%s\n' 'grid: {i: [1]}' 'run: seq 9000' "parse: {regex: '(?<n>\\d+)'}" >s.yaml
    campaign submit --wait
    local pager line
    exec {pager}< <(campaign export)
    read -r -u "$pager" line
    has "$line" run_id
    run -0 campaign submit --set 'i=[1, 2]' --wait
    lacks "$output" "held up"
    same 9000 "$(wc -l <&"$pager")"
    same 18000 "$(sql 'SELECT count(*) FROM results_s')"
}

@test "a client that keeps a read open delays ingest, is named as the cause, and costs nothing" {
    write_gated_spec '[1, 2]'
    campaign submit --wait 2>said &
    local waiter=$! client
    eventually has_started 1
    exec {client}> >(exec sqlite3 -cmd '.timeout 60000' "$DB" >counted)
    echo 'BEGIN; SELECT count(*) FROM runs;' >&"$client"
    eventually test -s counted
    touch go
    eventually grep -q "held up: .*results.db is locked by another program" said
    has "$(campaign status 2>&1)" "results.db is locked by another program"
    exec {client}>&-
    wait "$waiter"
    same "1 2" "$(exported v)"
    local tables
    tables=$(content)
    campaign doctor --rebuild
    same "$tables" "$(content)"
}

@test "Ctrl-Z stops a command only once it has let go of the lock" {
    echo 'run: "true"' >s.yaml
    campaign submit --wait
    build_faulty "$HOME/bin"
    # Without a process group of its own, it might ignore the signal.
    set -m
    faulty FAULT=stop FAULT_AT=1 FAULT_ON=store.journal campaign retry --redo --wait &
    local command=$!
    set +m
    eventually is_stopped "$command"
    kill -CONT "$command"
    kill -TSTP "$command"
    eventually is_stopped "$command"
    [[ ! -e s.campaign/lock ]]
    kill -CONT "$command"
    eventually has_no_controller s.campaign
    eventually runs_are 'done' 1
}

@test "every file and folder of a campaign has the mode that the umask gives" {
    build_faulty "$HOME/bin"
    local mask
    for mask in 002 077; do
        umask "$mask"
        mkdir "$mask" && cd "$mask"
        write_gated_spec '[1]'
        echo 'files: {given: text}' >>s.yaml
        touch go
        campaign submit
        eventually has_no_controller s.campaign
        campaign doctor --rebuild
        # This leaves a lease and SQLite's rollback file.
        run -137 faulty FAULT=kill FAULT_AT=1 FAULT_ON=results.db campaign retry --redo --once
        ls "$DB-journal" s.campaign/{lock/*,controller.log,jobs/1/0.pid,runs/*/*/given}
        same "" "$(find s.campaign ! -perm "$(printf %o $((0777 & ~0$mask)))" \
            \( -type d -o ! -perm "$(printf %o $((0666 & ~0$mask)))" \))"
        campaign resume --wait
        cd ..
    done
}
