#!/usr/bin/env bats
# What a spec's keys mean.
# shellcheck disable=SC2016,SC2154  # specs hold $names; `run` sets $stderr

load setup

# The parameters of each planned run, with runs joined by spaces.
points() {
    campaign plan --list "$@" | tail -n +2 | sed -E 's/^[^,]*,//; s/,[^,]*,[^,]*$//' | paste -sd ' '
}

# The hosts of each planned run, likewise.
batches() {
    campaign plan --list "$@" | tail -n +2 | sed -E 's/.*,[0-9a-f]{16},//' | tr -d '"' | paste -sd ' '
}

# What Slurm would be asked for, apart from the time.
directives() {
    campaign plan --scheduler slurm --script "$@" | sed -n '/--time=/d; s/^#SBATCH //p' | paste -sd ' '
}

@test "the smallest spec runs its product, first axis slowest" {
    spec 'grid: {a: [1, 2, 3], b: [10, 20]}' "run: 'echo \"result: \$((a * b))\"'" \
        "metrics: {result: 'result: (\\d+)'}"
    campaign submit --wait
    same 's,1,10,10 s,1,20,20 s,2,10,20 s,2,20,40 s,3,10,30 s,3,20,60' "$(exported experiment,a,b,result)"
}

@test "an axis is a value, a list, a var or a range" {
    spec 'vars: {two: [x, y], few: $two, top: 24}' 'run: ":"' 'experiments:' \
        '  value: {grid: {n: 7}}' \
        '  var: {grid: {n: $few}}' \
        '  step: {grid: {n: {from: 0.1, to: 0.4, step: 0.1}}}' \
        '  down: {grid: {n: {from: 3, to: 1, step: -1}}}' \
        '  times: {grid: {n: {from: 2, to: $top, times: 2}}}' \
        '  end: {grid: {n: {from: 2, to: $top, times: 2, keep_end: true}}}'
    same '7 x y 0.1 0.2 0.3 0.4 3 2 1 2 4 8 16 2 4 8 16 24' "$(points)"
}

@test "axes move together, and --set picks among their rows" {
    spec 'grid:' '  op: [r, w]' '  kib, threads: [[4, 128], [16, 96]]' 'run: ":"'
    same 'r,4,128 r,16,96 w,4,128 w,16,96' "$(points)"
    same 'r,16,96 w,16,96' "$(points --set kib=16)"
}

@test "a union has each point once, and fills its gaps from vars" {
    spec 'vars: {noise: 0}' 'grid:' '  - {n: [1, 2]}' '  - {n: [2, 3], noise: [0, 64]}' 'run: ":"'
    same '1,0 2,0 2,64 3,0 3,64' "$(points)"
}

@test "let derives parameters in order, and where keeps points" {
    spec 'vars: {top: 3}' 'grid: {n: [1, 2, 4, 8], op: [read, write]}' 'run: ":"' \
        "let: {half: n / 2, most: 'min(top, half)', size: \"bytes('1KiB') * pow(2, log2(n))\"}" \
        "where: n <> 2 and not (op = 'write' and half > 1)"
    same '1,read,0.5,0.5,1024 1,write,0.5,0.5,1024 4,read,2,2,4096 8,read,4,3,8192' "$(points)"
}

@test "a parameter may be named like an SQL keyword" {
    spec 'grid: {order: [1, 2], group: 3}' 'where: order + group = 5' 'run: ":"'
    same 2,3 "$(points)"
}

@test "--set beats a profile, which beats the spec; maps merge and a grid replaces" {
    spec 'vars: {x: 1, y: 2}' 'grid: {a: $x, b: $y}' 'run: ":"' 'profiles:' \
        '  big: {vars: {x: 10}, repeats: 2}' '  other: {grid: {c: $y}}'
    same '1,2' "$(points)"
    same '10,2 10,2' "$(points --profile big)"
    same '5,2 5,2' "$(points --profile big --set x=5)"
    same '2' "$(points --profile other)"
    same '1,3 1,4' "$(points --set 'b=[3,4]')"
    same '7,2 8,2' "$(points --set 'x=[7,8]')"
}

@test "an experiment replaces the top level's keys, but merges env and job" {
    spec 'env: {A: top, B: top}' 'job: {account: lab, qos: low}' 'grid: {n: 1}' \
        'run: echo "=$A $B"' "metrics: {saw: '=(.*)'}" 'experiments:' \
        '  plain: &base {description: as above}' \
        '  own: {<<: *base, grid: {m: 2}, env: {B: own}, job: {qos: high}}'
    has "$(directives -e own)" '--account=lab --qos=high'
    campaign submit --wait
    same 'plain,1,,top top own,,2,top own' "$(exported experiment,n,m,saw)"
}

@test "repeats go over the whole grid again; a shuffled order is seeded" {
    spec 'grid: {n: [1, 2, 3, 4]}' 'repeats: 2' 'vars: {how: listed}' 'order: $how' \
        'run: printf "$n.$REPEAT " >>order'
    campaign submit --wait --dir listed
    same '1.1 2.1 3.1 4.1 1.2 2.2 3.2 4.2 ' "$(<order)"
    mv order in-order
    campaign submit --wait --dir one --set how=shuffled
    mv order first
    campaign submit --wait --dir two --set how=shuffled
    same "$(<first)" "$(<order)"
    lacks "$(<order)" "$(<in-order)"
    same "$(xargs -n 1 <in-order | sort)" "$(xargs -n 1 <order | sort)"
    same '1,1 1,2 2,1 2,2 3,1 3,2 4,1 4,2' "$(exported n,repeat --dir two)"
}

@test "blocks of many runs keep them in turn: every point once, and then every point again" {
    printf '%s\n' 'grid: {i: {from: 1, to: 24}}' 'repeats: 2' 'run: echo "$REPEAT.$i" >>order' >s.yaml
    campaign submit s.yaml --scheduler local -j 1 --wait
    same "$(echo {1,2}.{1..24})" "$(xargs <order)"
}

@test "values reach the command and the export exactly as typed" {
    spec "grid: {v: [1.10, 010, no, 4k, 1e3, 0x1F, 'ofi+verbs;ofi_rxm://h:1', ' a  é ', '']}" \
        'run: printf "<%s>" "$v" >>seen'
    campaign submit --wait
    same '<1.10><010><no><4k><1e3><0x1F><ofi+verbs;ofi_rxm://h:1>< a  é ><>' "$(<seen)"
    same '1.10|010|no|4k|1e3|0x1F|ofi+verbs;ofi_rxm://h:1| a  é |' \
        "$(campaign export | tail -n +2 | cut -d, -f2 | paste -sd '|')"
    same 010 "$(exported v --where 'v = 10')"
}

@test "a value is never run as code, in the command or the prologue" {
    local value=$'$(touch ran) `touch ran`; \'"; touch ran\n* $HOME {{worker}} \\'
    spec 'vars: {v: }' 'grid: {p: $v}' 'env: {E: $v}' 'prologue: printf %s "$p" >prologue' \
        'run: printf %s "$p" >parameter; printf %s "$v" >var; printf %s "$E" >env'
    campaign submit --wait --set "v=$value"
    for file in prologue parameter var env; do
        same "$value" "$(<$file)"
    done
    [[ ! -e ran ]]
}

@test "a run starts in the spec's folder, with its own variables and no input" {
    mkdir sub
    cat >sub/s.yaml <<'EOF'
vars: {named: 1, unnamed: 2}
grid: {n: 3}
ranks: $n
env: {MIXED: '${n}k-$named-$$-${env:OUTER}'}
run: |
  echo "$named $(printenv unnamed || echo unset) $MIXED $OUTER $NP $NODES $REPEAT $BATCH $ATTEMPT [$(cat)]" >seen
  echo "$RUN_ID $HOSTS $(cat "$HOSTFILE")" >where
  test -d "$RUN_DIR"
EOF
    OUTER=out campaign submit sub/s.yaml --wait <<<input
    cd sub
    same '1 unset 3k-1-$-out out 3 1 1 1 1 []' "$(<seen)"
    has "$(<where)" "$(exported run_id,run_hosts | tr , ' ') $(exported run_hosts)"
}

@test "a command runs with -euo pipefail" {
    spec 'attempts: 1' 'experiments:' '  e: {run: "false; true"}' '  u: {run: echo $nothing}' \
        '  pipefail: {run: false | true}' '  fine: {run: "true"}'
    run -1 campaign submit --wait
    same fine "$(exported experiment)"
}

@test "any two of nodes, ranks and ranks_per_node give the third" {
    spec 'run: ":"' 'experiments:' '  none: {}' '  nodes: {nodes: 3}' '  ranks: {ranks: 5}' \
        '  nr: {nodes: 2, ranks: 8}' '  np: {nodes: 2, ranks_per_node: 3}' \
        '  rp: {ranks: 8, ranks_per_node: 2}' '  axis: {grid: {nodes: [2, 4]}}'
    same '--nodes=1 --ntasks=1 --ntasks-per-node=1' "$(directives -e none)"
    same '--nodes=3 --ntasks=3 --ntasks-per-node=1' "$(directives -e nodes)"
    same '--ntasks=5' "$(directives -e ranks)"
    same '--nodes=2 --ntasks=8 --ntasks-per-node=4' "$(directives -e nr)"
    same '--nodes=2 --ntasks=6 --ntasks-per-node=3' "$(directives -e np)"
    same '--nodes=4 --ntasks=8 --ntasks-per-node=2' "$(directives -e rp)"
    same '--nodes=2 --ntasks=2 --ntasks-per-node=1 --nodes=4 --ntasks=4 --ntasks-per-node=1' \
        "$(directives -e axis)"
}

@test "resources and job keys become directives" {
    spec 'run: ":"' 'grid: {q: debug}' 'ranks: 2' 'cpus_per_rank: 4' 'gpus_per_node: 1' 'memory: 2G' \
        'exclusive: true' 'time: 1h30m' 'job: {partition: $q, account: lab, qos: low, constraint: ib,' \
        '  reservation: mine, nodelist: n1, options: [--switches=1, --requeue]}'
    same "--ntasks=2 --cpus-per-task=4 --gpus-per-node=1 --mem=2048M --exclusive --partition=debug \
--account=lab --qos=low --constraint=ib --reservation=mine --nodelist=n1 --switches=1 --requeue" \
        "$(directives)"
    has "$(campaign plan --scheduler slurm --script)" '#SBATCH --time=01:31:00'
}

@test "the command line beats the spec, which beats the user's config" {
    mkdir -p ~/.config/campaign
    echo 'job: {scheduler: slurm, account: user, qos: user}' >~/.config/campaign/config.yaml
    echo 'job: {account: chosen}' >~/other.yaml
    spec 'run: ":"' 'job: {qos: spec}'
    has "$(directives)" '--account=user --qos=spec'
    has "$(CAMPAIGN_CONFIG=~/other.yaml directives)" '--account=chosen --qos=spec'
    has "$(campaign plan)" '1 slurm job'
    has "$(campaign plan --scheduler local)" '1 local job'
}

@test "prologues are joined, run once a job, and split jobs by the parameters they name" {
    mkdir -p ~/.config/campaign
    echo 'prologue: export TRAIL=user; greet() { echo "=$TRAIL"; }' >~/.config/campaign/config.yaml
    spec 'grid: {cc: [gcc, icc], n: [1, 2]}' 'prologue: TRAIL+=-$cc; echo "$cc" >>jobs' 'run: greet' \
        "metrics: {saw: '=(.*)'}"
    campaign submit --wait
    same 'user-gcc user-gcc user-icc user-icc' "$(exported saw)"
    same 'gcc icc' "$(sort jobs | paste -sd ' ')"
}

@test "the tag is --tag, else the profile, else default; each keeps its own values" {
    spec 'vars: {x: 1}' 'profiles: {quick: {vars: {x: 2}}}' 'run: echo "=$x"' "metrics: {saw: '=(.*)'}"
    campaign submit --wait
    campaign submit --wait --profile quick --tag 'night 1' --set x=3
    campaign submit --wait --profile quick
    same quick,2 "$(exported run_tag,saw)"
    same default,1 "$(exported run_tag,saw --tag default)"
    same 'night 1,3' "$(exported run_tag,saw --tag 'night 1')"
    same 3 "$(sql 'SELECT count(DISTINCT run_id) FROM runs')"
}

@test "hosts are cut into batches in order, and those left out are named" {
    spec 'vars: {last: 7, size: 4, least: 2, even: false}' 'run: ":"' \
        "hosts: {list: 'n[1-\${last}]', batch: \$size, min_batch: \$least, even: \$even}"
    run -0 --separate-stderr batches
    same 'n1,n2,n3,n4 n5,n6,n7' "$output$stderr"
    run -0 --separate-stderr batches --set even=true
    same 'n1,n2,n3,n4 n5,n6' "$output"
    has "$stderr" 'left out n7, to keep the last batch even'
    run -0 --separate-stderr batches --set least=4
    same 'n1,n2,n3,n4' "$output"
    has "$stderr" 'left out n5,n6,n7: too few'
    run -0 --separate-stderr batches --set last=5 --set even=true
    same 'n1,n2,n3,n4' "$output"
    has "$stderr" 'left out n5'
    same '--nodes=4 --ntasks=4 --ntasks-per-node=1 --nodelist=n1,n2,n3,n4' "$(directives --set last=4)"
}

@test "a batch has 18 hosts by default, and its size is known to expressions" {
    spec 'run: ":"' "hosts: {list: ['n[01-19]', last]}" 'ranks_per_node: 2' 'let: {np: NP, size: NODES}'
    same "$(echo n{01..18} | tr ' ' ,) n19,last" "$(batches)"
    same '36,18 4,2' "$(campaign plan --list | tail -n +2 | cut -d, -f2,3 | paste -sd ' ')"
}

@test "each batch runs with its own hosts and number, and a tag keeps its hosts" {
    printf '%s\n' a b c d >hosts
    spec 'hosts: {file: hosts, batch: 2}' 'run: echo "=$BATCH $NP $HOSTS $(paste -sd + "$HOSTFILE")"' \
        "metrics: {saw: '=(.*)'}"
    campaign submit --wait
    same '1 2 a,b a+b 2 2 c,d c+d' "$(exported saw)"
    printf '%s\n' x y >hosts
    run -0 --separate-stderr batches
    same 'a,b c,d' "$output"
    has "$stderr" 'give a new --tag'
    same x,y "$(batches --tag later)"
}

@test "a template of the user's own makes the batch script" {
    campaign init --template local
    sed -i '2i export FROM_TEMPLATE={{ranks}}' local.sh
    spec 'ranks: 3' 'job: {template: local.sh}' 'run: echo "$FROM_TEMPLATE" >seen'
    campaign submit --wait
    same 3 "$(<seen)"
}

@test "a spec may have a BOM and CRLF, or be JSON" {
    printf '\xef\xbb\xbfgrid:\r\n  n: [1, 2]\r\nrun: |\r\n  printf $n >>seen\r\n  printf . >>seen\r\n' >s.yaml
    campaign submit --wait
    same 1.2. "$(<seen)"
    printf '{\n\t"grid": {"n": [1.10, "x"]},\n\t"run": "true"\n}\n' >j.json
    same '1.10 x' "$(points j.json)"
}
