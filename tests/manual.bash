#!/bin/bash
# Runs the examples of a page of the manual, from top to bottom.
#
# A `yaml` block begins with "# NAME", is saved under that name, and must pass `plan` without a
# warning; config.yaml is tried as a config file. A `bash` block begins likewise, and is only saved.
#
# In a `console` block, each "$ " line is run. It must exit with 0, or with N if it ends in
# "# exit status N". Any lines under it must be all that it prints on stdout and stderr, apart from
# hosts, times and job ids. If it ends in "# yours will differ", only the words must agree.
# shellcheck disable=SC2154

# On the test cluster, this is defined anew to run as its user.
as_reader() {
    "$@"
}

# Hides the export's run_hosts, run_seconds, run_started and run_job.
masked() {
    sed -E 's/,[^,]+,[0-9.e-]+,[0-9-]{10}T[0-9:]{8}Z,[0-9]+,/,HOST,SECONDS,STARTED,JOB,/' <<<"$1"
}

words_of() {
    grep -oE '[A-Za-z_]{3,}' <<<"$1" | paste -sd ' '
}

# try_command LINE SHOWN_OUTPUT
try_command() {
    local wanted=0 view=masked
    commands=$((commands + 1))
    if [[ $1 == 'cd '* ]]; then
        cd "${1#cd }" || return
        return
    fi
    [[ ! $1 =~ \#\ exit\ status\ ([0-9]+)$ ]] || wanted=${BASH_REMATCH[1]}
    [[ $1 != *'# yours will differ' ]] || view=words_of
    run as_reader bash -o pipefail -c "$1" </dev/null 3>&-
    printf '$ %s\n%s\n' "$1" "$output"
    same "exit status $wanted" "exit status $status"
    [[ -z $2 ]] || same "$("$view" "$2")" "$("$view" "$output")"
}

try_console() {
    local line command='' shown=''
    same '$ ' "${1:0:2}"
    while IFS= read -r line; do
        if [[ $line == '$ '* ]]; then
            [[ -z $command ]] || try_command "$command" "$shown"
            command=${line#'$ '} shown=''
        else
            shown+=$line$'\n'
        fi
    done <<<"$1\$ "
}

save_file() {
    local name=${1%%$'\n'*}
    [[ $name =~ ^#\ [a-z]+\.(yaml|sh)$ ]] || same '# NAME.yaml or # NAME.sh' "$name"
    printf %s "$1" | as_reader tee "${name#'# '}" >/dev/null
    [[ $name != *.yaml ]] || specs+=("${name#'# '}")
}

plan_spec() {
    if [[ $1 == config.yaml ]]; then
        echo 'run: hostname' >plain.yaml
        run -0 as_reader env CAMPAIGN_CONFIG="$1" campaign plan plain.yaml
    else
        run -0 as_reader campaign plan "$1"
    fi
    lacks "$output" warning
}

# try_page PAGE [HEADING]: with a heading, only what comes before it.
try_page() {
    local text line kind='' block='' spec specs=() commands=0
    text=$(<"$SOURCE_ROOT/$1")
    if (($# > 1)); then
        has "$text" "$2"
        text=${text%%"$2"*}
    fi
    while IFS= read -r line; do
        if [[ $line != '```'* ]]; then
            block+=$line$'\n'
            continue
        fi
        case $kind in
            yaml | bash) save_file "$block" ;;
            console) try_console "$block" ;;
        esac
        kind=${line#'```'} block=''
    done <<<"$text"
    # Last, since a spec may name a file that one of the commands writes.
    for spec in "${specs[@]}"; do
        plan_spec "$spec"
    done
    ((${#specs[@]} > 0))
    same "$(grep -c '^\$ ' <<<"$text")" "$commands"
}
