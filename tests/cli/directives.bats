#!/usr/bin/env bats
# What differs between PBS and Cobalt: telling them apart, and what their directives can say.

# The specs' scripts are expanded where they run.
# shellcheck disable=SC2016

load setup
load ../backends/driver

# directives SCHEDULER KEYS LINE...
directives() {
    job_spec "$2" 'run: "true"' "${@:3}"
    campaign plan --scheduler "$1" --script | grep '^#[A-Z]'
}

select_of() {
    directives pbs "$@" | sed -n 's/^#PBS -l \(select\|place\)=//p' | xargs
}

# refused SCHEDULER WORDS KEYS LINE...
refused() {
    job_spec "$3" 'run: "true"' "${@:4}"
    run -2 campaign plan --scheduler "$1"
    [[ $output =~ ^campaign:\ [a-z.]+:[0-9]+:[0-9]+:\  ]]
    has "$output" "$2"
}

@test "a qsub that is neither PBS's nor Cobalt's is named, and never run" {
    job_spec '' 'run: touch ran'
    printf '#!/bin/bash\ntouch ran\n' | install /dev/stdin ~/bin/qsub
    local answer
    for answer in 'Version: 6.1.2' 'SGE 8.1.9' 'Unknown option: version'; do
        printf '#!/bin/bash\necho %s >&2; echo usage >&2\n' "$answer" | install /dev/stdin ~/bin/qstat
        run -2 campaign submit
        has "$output" "not Slurm, PBS Pro, OpenPBS or Cobalt (to 'qstat --version' it answers '$answer')"
    done
    run -3 campaign submit --scheduler pbs
    has "$output" "the scheduler is pbs, but the qsub on PATH is another's"
    install_standin pbs ~/bin
    run -3 campaign submit --scheduler cobalt
    has "$output" "it answers 'pbs_version = 23.06.06'"
    [[ ! -e ran ]]
}

@test "resources become PBS's chunks" {
    same "1:ncpus=1:mpiprocs=1 scatter" "$(select_of '')"
    same "6:ncpus=2:mpiprocs=1 free" "$(select_of '' 'ranks: 6' 'cpus_per_rank: 2')"
    same "2:ncpus=6:mpiprocs=2:ompthreads=3:ngpus=4:mem=2048mb:model=rome scatter:exclhost" \
        "$(select_of 'constraint: model=rome' 'nodes: 2' 'ranks: 4' 'cpus_per_rank: 3' 'gpus_per_node: 4' 'memory: 2G' 'exclusive: true')"
    same "1:ncpus=2:mpiprocs=2:ompthreads=1+2:ncpus=1:mpiprocs=1 scatter" "$(select_of '' 'nodes: 3' 'ranks: 4')"
    same "1:ncpus=1:mpiprocs=1:host=n03+1:ncpus=1:mpiprocs=1:host=n04 scatter" "$(select_of 'nodelist: "n[03-04]"' 'nodes: 2')"
    same "1:ncpus=4:mpiprocs=4:ompthreads=1:mem=4096mb scatter" "$(select_of 'slots: 4' 'memory: 1G')"
}

@test "PBS reads a value back as it was typed, and a path may be any text" {
    local account=$'it\'s "a" -q b\\'
    install_standin pbs ~/bin
    job_spec 'account: $name, partition: debug@head.cluster, options: [-l filesystems=home]' 'vars: {name: x}' 'run: "true"'
    campaign submit --set "name=$account" --dir "a b'é" --wait
    same "$account" "$(<~/queue/jobs/101/account)"
}

@test "a job that PBS kills for memory is followed by one with more" {
    install_standin pbs ~/bin
    gated_spec '[1]'
    echo 'memory: [1G, 2G]' >>s.yaml
    campaign submit
    eventually has_started 1
    qadmin "$(last_job)" memory
    eventually has_started 2
    touch go
    campaign resume --wait
    has "$(<~/queue/jobs/102/script)" ":mem=2048mb"
    touch ~/queue/no_history
    has "$(campaign doctor)" "note  history      this server keeps none"
}

@test "Cobalt is asked for whole nodes, for 5 minutes at least" {
    same "#COBALT -n 3
#COBALT -t 5
#COBALT --mode script
#COBALT --attrs location=n01,n02,n03
#COBALT -M me@site" "$(directives cobalt 'nodelist: "n[01-03]", options: [-M me@site]' 'ranks: 3' 'time: 1s' 'exclusive: true')"
}

@test "margo is a Cobalt script of two nodes and 20 minutes" {
    campaign init margo
    sed -i 's/# \(account\|partition\)/\1/' margo.yaml
    run -0 --separate-stderr campaign plan margo.yaml --script
    same "#!/bin/bash
#COBALT -n 2
#COBALT -t 20
#COBALT --mode script
#COBALT -A my-project
#COBALT -q my-queue" "$(head -n 6 <<<"$output")"
    has "$output" '--hosts "$(awk '"'!seen[\$0]++'"' "$COBALT_NODEFILE")"'
}

@test "Cobalt is given no script in a folder whose path it would take apart" {
    install_standin cobalt ~/bin
    job_spec '' 'run: "true"'
    run -3 campaign submit --dir 'a b' --wait
    has "$output" "cobalt can't run a script in $PWD/a b/jobs/1; with --dir"
    run -1 grep ^qsub ~/queue/calls
}

@test "a setting that PBS can't express is refused at its place" {
    refused pbs "s.yaml:1:22: pbs can't be asked for 'qos'" 'qos: high'
    refused pbs "name the reservation's queue" 'reservation: R1'
    refused pbs "'constraint' is resources for each chunk" 'constraint: rome'
    refused pbs "'constraint' is resources for each chunk" 'constraint: a=1+99'
    refused pbs "s.yaml:4:9: pbs can't be asked for 'memory'" '' 'ranks: 4' 'memory: 1G'
    refused pbs "must name each node of a run once, and a run has 2" 'nodelist: "n01,n01"' 'nodes: 2'
    refused pbs "'nodelist' is a list of hosts" 'nodelist: "n01:ncpus=9"'
    local option
    for option in '-J 1-4' '-N mine' '-W block=true' '-lwalltime=9' '-l a=1,select=2' '-l place=pack' "-A a\\"; do
        refused pbs "can't be given the option '$option'" "options: ['$option']"
    done
}

@test "a setting that Cobalt can't express is refused at its place" {
    local setting option
    for setting in 'memory: 1G' 'gpus_per_node: 1' 'cpus_per_rank: 2'; do
        refused cobalt "cobalt can't be asked for '${setting%:*}'; it hands out whole nodes" '' "$setting"
    done
    for setting in qos constraint reservation; do
        refused cobalt "cobalt can't be asked for '$setting'" "$setting: x"
    done
    refused cobalt "'account' must be one word" 'account: a -n 99'
    for option in '--jobname x' '--out=x' '-O x' '--mode c1' '--env "a=b c"'; do
        refused cobalt "can't be given the option '$option'" "options: ['$option']"
    done
    for option in '-M a b' '--held yes' '--notify'; do
        refused cobalt "would misread the option '$option'" "options: ['$option']"
    done
    refused cobalt "qsub takes one --attrs" 'nodelist: n01, options: [--attrs a=1]'
}

@test "a template of one's own may say more, but must set its job up and keep Cobalt's lines together" {
    campaign init --template cobalt
    sed -i '2i #COBALT --attrs gpus={{gpus_per_node}}' cobalt.sh
    has "$(directives cobalt 'template: cobalt.sh' 'gpus_per_node: 2')" "#COBALT --attrs gpus=2"
    sed -i '4i # a comment' cobalt.sh
    refused cobalt "would ignore some of this template's #COBALT lines" 'template: cobalt.sh'
    sed -i '/{{setup}}/d' cobalt.sh
    refused cobalt "add {{setup}}" 'template: cobalt.sh'
}
