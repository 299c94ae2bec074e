#!/usr/bin/env bats
# `order: {pair}`: the values of one parameter, back to back in one job.
# shellcheck disable=SC2016

load setup
load refusals

# write_pairs LINE...: each start is noted in `starts` as WORKER GROUP VALUE.
write_pairs() {
    cat >s.yaml <<'EOF'
order: {pair: cc}
metrics: {v: 'v (\d+)'}
run: |
  echo "$PPID ${n:-}/$REPEAT $cc" >>starts
  [[ ! -e $cc.broken ]]
  while [[ -e $cc.slow ]]; do sleep 0.05; done
  echo "v 1"
EOF
    printf '%s\n' "$@" >>s.yaml
}

# check_back_to_back GROUPS SIZE
check_back_to_back() {
    same "$1 $2" "$(sort -s -k1,1 starts | cut -d' ' -f1,2 | uniq -c | awk '{print $1}' | uniq -c | xargs)"
}

@test "a group runs back to back in one slot of one job, in an order that varies but is seeded" {
    write_pairs 'grid: {cc: [gcc, icc, xlc], n: [1, 2, 3, 4]}' 'repeats: 5' 'job: {slots: 2}'
    campaign submit --wait -j 3
    check_back_to_back 20 3
    has_no_caveat
    sort -s -k2,2 starts | cut -d' ' -f2,3 >first
    same 'gcc icc xlc' "$(awk 'NR % 3 == 1 {print $2}' first | sort -u | xargs)"
    rm -r starts s.campaign
    campaign submit --wait
    same "$(cat first)" "$(sort -s -k2,2 starts | cut -d' ' -f2,3)"
}

@test "a group counts as one for runs_per_job, and axes and lets that follow the pair don't part it" {
    write_pairs 'grid: {"cc, flags": [[gcc, -O2], [icc, -fast]], n: [1, 2, 3]}' \
        'let: {binary: "cc || n"}' 'job: {runs_per_job: 1}' 'time: 10m'
    has "$(campaign plan --scheduler slurm)" '3 slurm jobs of up to 21m'
    campaign submit --wait
    check_back_to_back 3 2
    same '2 2 2' "$(sql 'SELECT count(*) FROM attempts GROUP BY job')"
}

@test "each host batch has groups of its own" {
    write_pairs 'grid: {cc: [gcc, icc]}' 'repeats: 2' 'hosts: {list: "a,b,c,d", batch: 2}'
    campaign submit --wait
    check_back_to_back 4 2
    has_no_caveat
}

@test "values that would need different jobs are refused, with the way out" {
    local pair=('order: {pair: cc}' 'grid: {cc: [gcc, icc]}')
    refused "s.yaml:1:15: cc 'gcc' and 'icc' are to share a job, but the prologue, which runs once in a job, names \$cc; move those lines (module load) to the start of 'run'" \
        "${pair[@]}" 'prologue: module load $cc'
    refused 'names $module;' "${pair[@]}" 'let: {module: "cc || 1"}' 'prologue: module load $module'
    refused "jobs that differ in 'partition'; ask for the same" "${pair[@]}" 'job: {partition: $cc}'
    refused "differ in 'ranks'" 'order: {pair: ranks}' 'grid: {ranks: [1, 2]}'
    refused "differ in 'memory'" 'order: {pair: m}' 'grid: {m: [1G, 2G]}' 'memory: $m'
    spec "${pair[@]}" 'time: [5m, 20m]' 'job: {time: 30m}'
    refuses "may need 41m, with its start and end; raise the 'time' under 'job'" --scheduler slurm
}

@test "only an axis can be paired, and a default is for the experiments that have it" {
    refused "s.yaml:1:15: unknown axis 'compilr' (did you mean 'compiler'?)" \
        'order: {pair: compilr}' 'grid: {compiler: [a, b]}'
    refused "'b' comes from 'let'" 'order: {pair: b}' 'grid: {a: [1, 2]}' 'let: {b: a + 1}'
    refused 'name the axis to pair' 'order: {}'
    refused "did you mean 'pair'" 'order: {pairs: a}'
    refused "unknown axis 'a'" 'experiments: {x: {grid: {a: [1, 2]}}, y: {order: {pair: a}}}'
    spec 'order: {pair: a}' 'experiments: {x: {grid: {a: [1, 2]}}, y: {grid: {b: 1}}}'
    run -0 campaign plan
    lacks "$output" warning
    run -0 campaign plan --set a=1
    has "$output" "no two points of 'x' differ in a alone"
    run -0 campaign plan --where 'a = 1'
    has "$output" "the values of a that --where leaves out won't be paired"
}

write_builds() {
    write_pairs 'attempts: 1' 'experiments:' \
        '  bench: {needs: build, grid: {cc: [gcc, icc], n: [1, 2]}, inputs: $cc.bin}' \
        '  build:' '    order: listed' '    grid: {cc: [gcc, unused, icc]}' \
        '    run: until [[ ! -e $cc.held ]]; do sleep 0.05; done; cp $cc.c $cc.bin; echo v 1'
    touch gcc.c icc.c
}

@test "a group waits for the builds of all its values, and for no others" {
    write_builds
    touch icc.held
    campaign submit -j 3
    eventually runs_are 'done' 1
    eventually runs_are failed 1
    runs_are waiting 4
    [[ ! -e starts ]]
    rm icc.held
    run -1 campaign resume --wait
    check_back_to_back 2 2
}

@test "a failed build blocks whole groups, and a new binary runs whole groups again" {
    write_builds
    touch unused.c
    rm icc.c
    run -1 campaign submit --wait
    runs_are blocked 4
    touch icc.c
    campaign retry --wait
    check_back_to_back 2 2
    rm starts
    echo new >icc.bin
    campaign submit --wait --rerun
    check_back_to_back 2 2
    has_no_caveat
}

@test "an input that changes in the queue keeps the whole group from starting" {
    write_pairs 'grid: {cc: [gcc, icc]}' 'repeats: 4' 'inputs: $cc.bin' \
        'prologue: until [[ -e go ]]; do sleep 0.05; done'
    touch gcc.bin icc.bin
    campaign submit --once
    echo new >icc.bin
    touch go
    eventually runs_are blocked 8
    [[ ! -e starts ]]
}

@test "a group whose member went again in another job is named, and retry --split mends it" {
    write_pairs 'grid: {cc: [gcc, icc], n: [1, 2]}' 'attempts: 1'
    touch icc.broken
    run -1 campaign submit --wait
    rm icc.broken starts
    campaign retry --where 'n = 1' --split
    eventually is_finished
    check_back_to_back 1 2
    run -0 campaign retry --wait
    has "$output" "s: 1 of 2 groups did not run in one job"
    has "$(campaign status)" "'campaign retry --split' runs them again"
    rm starts
    campaign retry --split --wait
    check_back_to_back 1 2
    has_no_caveat
}

@test "redoing one member redoes its group, but a new value leaves done runs alone" {
    write_pairs 'grid: {cc: [gcc, icc], n: [1, 2]}'
    campaign submit --wait
    rm starts
    campaign retry --redo --where "cc = 'gcc' and n = 2" --wait
    check_back_to_back 1 2
    rm starts
    run -0 campaign submit --set 'cc=[gcc,icc,xlc]' --wait
    same 'xlc xlc' "$(cut -d' ' -f3 starts | xargs)"
    has "$output" "2 of 2 groups did not run in one job"
}

@test "a new member joins its partners while they are queued" {
    write_pairs 'grid: {cc: [gcc, icc], n: [1, 2, 3]}' 'job: {runs_per_job: 1}' \
        'prologue: until [[ -e go ]]; do sleep 0.05; done'
    campaign submit --once
    campaign submit --once --set 'cc=[gcc,icc,xlc]'
    touch go
    campaign resume --wait
    check_back_to_back 3 3
}

@test "an edit to one value takes its unstarted partners out of a claimed block" {
    write_pairs 'grid: {cc: [gcc, icc], n: [1, 2, 3, 4, 5, 6]}' 'inputs: $cc.bin'
    touch gcc.bin icc.bin gcc.slow icc.slow
    campaign submit --once
    eventually test -s starts
    echo new >icc.bin
    campaign submit --once
    rm ./*.slow
    campaign resume --wait
    # The first group had begun; the other five must each start once.
    grep -v " $(head -n 1 starts | cut -d' ' -f2) " starts >others
    mv others starts
    check_back_to_back 5 2
}
