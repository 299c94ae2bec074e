#!/bin/bash
# share/pages.sh CAMPAIGN FOLDER: writes the manual pages, from that program's help and the docs.
# Each page is put together as Markdown, for roff.awk.
# shellcheck disable=SC2016
set -euo pipefail
readonly campaign=$1 folder=$2 COMMANDS=docs/commands.md SPEC=docs/spec.md

# section FILE TITLE: the text under that heading. An empty title gives the text before the first.
section() {
    awk -v title="$2" '/^## / { at = substr($0, 4); next } NR > 1 && at == title' "$1"
}

fenced() {
    awk '/^```/ { inside = !inside; print; next } inside'
}

unfenced() {
    awk '/^```/ { inside = !inside; next } !inside'
}

# The rows of a table of status, commands and meaning that hold for the command.
exit_statuses() {
    section "$COMMANDS" 'Exit status' | awk -F ' [|] ' -v name="\`$1\`" '
        BEGIN { print "| status | meaning |" }
        /^\| [0-9]/ && ($2 == "all" || index($2, name)) { print $1 " | " $3 }'
}

# From a command's help.
options() {
    awk 'BEGIN { print "| option | meaning |" }
        match($0, /^  -(., -)?-[^ ]+/) { print "| `" substr($0, 3, RLENGTH - 2) "` |" substr($0, RLENGTH + 1) ". |" }'
}

see_also() {
    printf '## See also\n%s\n\n' "$1"
    echo 'The files that end in .md are in share/doc/campaign, under the prefix of the installation.'
}

command_page() {
    local help usage summary
    help=$("$campaign" "$1" --help)
    { read -r && read -r usage && read -r && read -r summary; } <<<"$help"
    printf '## Name\ncampaign-%s - %s\n' "$1" "${summary,}"
    printf '## Synopsis\n`campaign %s` [OPTION...]%s\n' "$1" "${usage#*\]}"
    echo '## Description'
    section "$COMMANDS" "$1" | unfenced
    echo '## Options'
    options <<<"$help"
    echo '## Exit status'
    exit_statuses "$1"
    echo '## Examples'
    section "$COMMANDS" "$1" | fenced
    see_also '`campaign`(1) has more on SPEC and the shared options, and the spec that the examples use.'
}

main_page() {
    local title
    printf '## Name\ncampaign - run a grid of experiments as batch jobs, and collect their results\n'
    printf '## Synopsis\n`campaign` COMMAND [SPEC] [OPTION...]\n## Description\n'
    section "$COMMANDS" ''
    for title in 'Shared options' 'Exit status' Environment Completion Examples; do
        echo "## $title"
        section "$COMMANDS" "$title"
    done
    see_also '`campaign-spec`(5), and a page for each command, such as `campaign-submit`(1).'
}

spec_page() {
    printf '## Name\ncampaign-spec - the file that describes a campaign\n## Description\n'
    awk 'NR > 1' "$SPEC"
    see_also '`campaign`(1), `campaign-plan`(1)'
}

# write NAME SECTION
write() {
    mkdir -p "$folder/man$2"
    {
        echo ".TH ${1^^} $2 $(date -ur "$COMMANDS" +%F) \"$version\""
        awk -f share/roff.awk
    } >"$folder/man$2/$1.$2"
}

version=$("$campaign" --version)
for command in $("$campaign" --help | awk '/^  [a-z]+ +[A-Z]/ { print $1 }'); do
    command_page "$command" | write "campaign-$command" 1
done
spec_page | write campaign-spec 5
main_page | write campaign 1
