#!/usr/bin/env bats
# Bad input is refused with its place and cause, before anything is written.
# shellcheck disable=SC2016,SC2154  # specs hold $names; `run` sets $stderr

load setup
load refusals

@test "a misspelt key gets its place and a suggestion, at any depth" {
    refused "campaign: s.yaml:2:1: unknown key 'repeat' (did you mean 'repeats'?)" 'time: 1m' 'repeat: 3'
    refused "s.yaml:1:7: unknown key 'partiton' (did you mean 'partition'?)" 'job: {partiton: x}'
    refused "s.yaml:3:5: unknown key 'gird' (did you mean 'grid'?)" 'experiments:' '  e:' '    gird: {n: 1}'
    refused "s.yaml:1:20: unknown key 'tmie' (did you mean 'time'?)" 'profiles: {quick: {tmie: 1m}}'
    refused "s.yaml:1:28: unknown key 'stepp' (did you mean 'step'?)" 'grid: {n: {from: 1, to: 2, stepp: 1}}'
    refused "s.yaml:1:15: unknown key 'regx' (did you mean 'regex'?)" 'metrics: {m: {regx: (x)}}'
}

@test "what comes along when a spec is pasted is named" {
    refused "s.yaml:1:1: this holds a no-break space" $'\xc2\xa0time: 1m'
    refused 'remove the ``` lines' '```yaml'
}

@test "a key that is misplaced or repeated is refused" {
    refused "s.yaml:1:1: unknown key 'partition'; it belongs under 'job'" 'partition: debug'
    refused "s.yaml:1:7: unknown key 'nodes'; it belongs outside 'job'" 'job: {nodes: 2}'
    refused "s.yaml:1:19: 'vars' belongs at the top level" 'experiments: {e: {vars: {x: 1}}}'
    refused "s.yaml:2:1: " 'time: 1m' 'time: 2m'
}

@test "a value of the wrong type is refused" {
    refused "s.yaml:1:7: 'grid' takes a map or a list, not a single value" 'grid: 5'
    refused "s.yaml:1:6: 'run' takes a single value, not a list" 'run: [a, b]'
    refused "s.yaml:1:10: 'repeats' must be a whole number from 1" 'repeats: 0'
    refused "s.yaml:1:8: 'nodes' must be a whole number" 'nodes: 1.5'
    refused "s.yaml:1:12: 'exclusive' must be true or false, not 'maybe'" 'exclusive: maybe'
    refused "s.yaml:1:9: 'memory' is a size with a unit" 'memory: 16'
    refused "s.yaml:1:1: 'env' has no value" 'env:'
    refused "s.yaml:1:8: unknown order 'shufled' (did you mean 'shuffled'?)" 'order: shufled'
    refused "s.yaml:1:8: unknown format 'tabel' (did you mean 'table'?)" 'parse: tabel'
}

@test "an ambiguous time is refused" {
    refused 's.yaml:1:7: ' 'time: 90'
    refused 'ambiguous' 'time: 1:30'
}

@test "a file that is no spec is refused" {
    refuses 's.yaml'
    : >s.yaml
    refuses 's.yaml'
    echo 'grid: {n: 1}' >s.yaml
    refuses "s.yaml:1:1: 's' has no command"
    refused 's.yaml:1:16: ' 'grid: {n: [1, 2}'
    refused 's.yaml:2:1: ' 'grid:' $'\tn: 1'
}

@test "an empty grid is refused, however it comes about" {
    refused 's.yaml:1:7: the grid is empty' 'grid: {}'
    refused 's.yaml:1:7: the grid is empty' 'grid: []'
    refused "s.yaml:1:8: 'n' has no values" 'grid: {n: []}'
    refused 's.yaml:1:11: this range is empty' 'grid: {n: {from: 4, to: 1}}'
    refused 's.yaml:1:11: this range is empty' 'grid: {n: {from: 1, to: 4, times: 1}}'
    refused "s.yaml:2:8: 'where' keeps no point" 'grid: {n: 1}' 'where: n > 1'
    refused "s.yaml:1:8: there are no runs: 'where' keeps" 'where: 0' 'experiments: {a: {}, b: {}}'
    spec 'grid: {n: 1}'
    refuses '--where keeps no point' --where 'n > 1'
}

@test "a grid that doesn't add up is refused" {
    refused 's.yaml:2:18: expected a list of 2 values' 'grid:' '  a, b: [[1, 2], [3]]'
    refused "s.yaml:1:22: this part of the grid lacks 'b'" 'grid: [{a: 1, b: 2}, {a: 2}]'
    refused "s.yaml:2:8: 5 ranks don't fill just 2 nodes" 'nodes: 2' 'ranks: 5' 'ranks_per_node: 2'
}

@test "a bad regex is refused at its fault" {
    refused 's.yaml:1:19: ' "metrics: {m: 'a(b+'}"
    refused "s.yaml:1:14: a metric's regex needs one ( )" "metrics: {m: 'rate'}"
    refused 's.yaml:1:16: this regex names no column' "parse: {regex: '(x)'}"
    refused "s.yaml:1:36: unknown column 'sise' (did you mean 'size'?)" "parse: {regex: '(?<size>.)', keys: sise}"
}

@test "a bad expression is refused" {
    refused 's.yaml:2:' 'grid: {size: 1}' 'where: size >'
    refused "s.yaml:2:12: unknown name 'szie' (did you mean 'size'?)" 'grid: {size: 1}' 'where: 1 < szie'
    refused "s.yaml:1:10: unknown name 'b'" 'let: {a: b, b: 1}'
    refused "s.yaml:2:13: unknown name 'rat' (did you mean 'rate'?)" 'metrics: {rate: (.)}' 'derive: {d: rat * 2}'
    refused "s.yaml:1:8: unknown name 'lost'" 'check: lost = 0'
    refused 's.yaml:2:10: at the point {"n":"0"}' 'grid: {n: [1, 0]}' 'let: {x: 1 / n}'
}

@test "an unknown name in a value is refused" {
    refused "s.yaml:2:8: unknown name 'cuont' (did you mean 'count'?)" 'grid: {count: 1}' 'ranks: $cuont'
    refused "s.yaml:1:10: unknown name 'HOME'; for the environment's, write \${env:HOME}" 'env: {A: $HOME}'
    refused 's.yaml:2:6: the environment variable NOT_SET is not set' 'env:' '  A: ${env:NOT_SET}'
    refused "s.yaml:1:8: 'x' has no value; give --set x=VALUE" 'vars: {x: }'
}

@test "names that would break bash or the export are refused" {
    refused "s.yaml:1:8: setting 'PATH' would break bash" 'grid: {PATH: 1}'
    refused "s.yaml:1:8: setting 'IFS' would break bash" 'vars: {IFS: 1}'
    refused "s.yaml:1:7: campaign sets 'run_x' itself" 'let: {run_x: 1}'
    refused "s.yaml:1:8: campaign sets 'repeat' itself" 'grid: {repeat: 1}'
    refused "s.yaml:1:7: campaign sets 'NP' itself" 'env: {NP: 1}'
    refused "s.yaml:1:8: 'block-size' can't be a name" 'grid: {block-size: 1}'
    refused "s.yaml:1:11: this name is empty" "metrics: {'': (.)}"
    refused "s.yaml:1:15: an experiment's name can't" 'experiments: {a/b: {}}'
}

@test "a script that bash can't read is refused at its line" {
    refused "s.yaml:3:3: bash can't read this" 'run: |' '  true' '  fi'
}

@test "a bad template is refused" {
    refused 's.yaml:1:17: ' 'job: {template: job.sh}'
    printf '#!/bin/bash\n# {{nodse}}\n{{worker}}\n' >job.sh
    refuses "job.sh:2:3: unknown template name 'nodse' (did you mean 'nodes'?)"
    printf '#!/bin/bash\n' >job.sh
    refuses 'job.sh:1:1: this template would run nothing'
    printf '\n#!/bin/bash\n{{worker}}\n' >job.sh
    refuses 'job.sh:1:1: a batch script must begin with #!'
}

@test "bad hosts are refused" {
    refused 's.yaml:1:15: ' 'hosts: {file: hosts}'
    refuses 'No such file'
    echo '# none' >hosts
    refuses 's.yaml:1:15: this names no host'
    printf 'a\nn[3-\n' >hosts
    refuses 'hosts:2:'
    refused "s.yaml:1:30: with 'even', 'batch' must be even" 'hosts: {list: [a, b], batch: 3, even: true}'
    refused 's.yaml:1:8: a batch needs at least 2 usable hosts, not 1' 'hosts: {list: a}'
    refused "s.yaml:1:8: without a scheduler there is no partition" 'hosts: {batch: 2}'
    refused "s.yaml:2:8: with 'hosts', the batch decides the nodes" 'hosts: {list: [a, b]}' 'nodes: 3'
}

@test "a bad config file is refused at its own place" {
    spec
    export CAMPAIGN_CONFIG=~/config.yaml
    refuses "$CAMPAIGN_CONFIG"
    echo 'job: {acount: x}' >"$CAMPAIGN_CONFIG"
    refuses "config.yaml:1:7: unknown key 'acount' (did you mean 'account'?)"
    echo 'repeats: 2' >"$CAMPAIGN_CONFIG"
    refuses "config.yaml:1:1: 'repeats' belongs at the top level of the spec"
}

@test "a wrong command line is refused" {
    spec 'grid: {size: 1}' 'profiles: {quick: {}}'
    refuses "unknown var or axis 'sise' (did you mean 'size'?)" --set sise=2
    refuses 'write NAME=VALUE' --set size
    refuses "unknown profile 'quik' (did you mean 'quick'?)" --profile quik
    refuses "unknown experiment 'x'" -e x
    refuses "--where: unknown name 'sise' (did you mean 'size'?)" --where 'sise = 1'
    refuses "unknown option '--profil' (did you mean '--profile'?)" --profil quick
    refuses "(did you mean 'slurm'?)" --scheduler slrum
    refuses "-j: 'max_jobs' must be a whole number" -j0
    refuses 'give --wait or --once, not both' --once
    refuses 'too many arguments' other.yaml
}

@test "a format file that is missing is refused" {
    refused "s.yaml:1:8: can't read" 'parse: my.yaml'
}

@test "plan and submit warn of a \$name that is near a parameter's, and go on" {
    local warning='s.yaml:4:10: warning: nothing defines $sise (did you mean $size?)'
    spec 'grid: {size: 1}' 'run: |' '  true' '  echo ${sise-}'
    run -0 --separate-stderr campaign plan
    same "campaign: $warning" "$stderr"
    run -0 --separate-stderr campaign submit --wait
    has "$stderr" "$warning"
}

@test "there is no warning for a name that something defines, or that is near none" {
    spec 'grid: {size: 1}' 'env: {size1: x}' 'prologue: export size2=x' 'run: |' \
        '  sizes=1; read -r size3; for size4 in 1; do :; done' \
        '  echo $sizes $size1 $size2 $size3 $size4 $size5 $SLURM_JOB_ID'
    size5=x run -0 --separate-stderr campaign plan
    same '' "$stderr"
}
