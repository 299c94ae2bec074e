#!/usr/bin/env bats
# The README and docs/: their examples, their links, and that they leave nothing out.
# tests/manual.bash says how to write an example.

load setup
load ../manual

# mentions TEXT BEFORE AFTER: each line of the input, and there must be one, is in the text.
mentions() {
    local name count=0
    while IFS= read -r name; do
        [[ $1 == *"$2$name$3"* ]] || same "$2$name$3" 'not documented'
        count=$((count + 1))
    done
    ((count > 0))
}

# A page's text without its code, in which brackets and # mean something else.
prose_of() {
    # shellcheck disable=SC2016
    sed -E '/^```/,/^```/d; /^#/!s/`[^`]*`/code/g' "$1"
}

# Where a page's relative links lead: the path from the root of the sources, and any #anchor.
links_of() {
    local link paths=()
    while IFS= read -r link; do
        [[ $link != '#'* ]] || link=${1##*/}$link
        paths+=("${1%/*}/$link")
    done < <(prose_of "$1" | grep -oP '\]\(\K(?!https?://)[^)]+')
    ((${#paths[@]} == 0)) || realpath -ms --relative-to="$SOURCE_ROOT" "${paths[@]}"
}

# A heading's anchor is its text in lower case, without punctuation and with dashes for spaces.
anchors_of() {
    prose_of "$1" | sed -nE "/^#+ /{s/^#+ //; s/[^[:alnum:] _-]//g; s/ /-/g; s|.*|$1#\\L&|p}"
}

@test "all links lead to a file, and to a heading where they name one" {
    local page targets broken=''
    cd "$SOURCE_ROOT"
    targets=$(find -- * -path build -prune -o -print; for page in README.md docs/{,*/}*.md; do anchors_of "$page"; done)
    for page in ./README.md docs/{,*/}*.md; do
        broken+=$(links_of "$page" | grep -vxFf <(echo "$targets") | sed "s|^|\n$page: |")
    done
    # Messages, comments and bundled specs point at pages too.
    broken+=$(grep -rohP '\bdocs/[a-z/-]+\.md(#[a-z_-]+)?' Makefile cmd db kernels scheduler templates |
        grep -vxFf <(echo "$targets") | sed 's|^|\nthe sources: |')
    same '' "$broken"
    has "$(links_of docs/campaigns/fabric.md)" docs/kernels/link-scan.md#stress
}

@test "the README links to every page" {
    cd "$SOURCE_ROOT"
    find docs -name '*.md' | mentions "$(links_of ./README.md)"$'\n' '' $'\n'
}

@test "the README's examples work, and draw its picture" {
    try_page README.md
    # The rates, and so the ticks of their axis, are this machine's.
    grep -oP '>\K[^<>]*[a-zA-Z]{3}[^<>]*(?=</(text|tspan)>)' "$SOURCE_ROOT/docs/copy.svg" |
        mentions "$(<copy.svg)" '>' '<'
}

@test "the README's figures are those of the page on performance" {
    sed -n '/^## How fast/,/^## /p' "$SOURCE_ROOT/README.md" | grep -oP '[0-9.]+(%| m?s\b| MB)' |
        mentions "$(<"$SOURCE_ROOT/docs/performance.md")" ' ' ''
}

@test "the tutorial works as far as it needs no cluster" {
    try_page docs/tutorial.md '## 7. On a cluster'
}

@test "the examples of setting up a site work" {
    try_page docs/site.md
}

@test "the examples of migrating work" {
    try_page docs/migrating.md
}

@test "the examples of specs work" {
    try_page docs/spec.md
}

@test "the example of a format works, and every bundled format and its columns are described" {
    try_page docs/formats.md
    local file name
    for file in "$SOURCE_ROOT"/templates/formats/*.yaml; do
        name=$(basename "$file" .yaml)
        sed -n '/^columns:/,$p' "$file" | grep -oP '^  \K\w+' |
            mentions "$(sed -n "/^## $name\$/,/^#/p" "$SOURCE_ROOT/docs/formats.md")" '`' '`'
    done
}

@test "the examples of commands work" {
    try_page docs/commands.md
}

@test "the examples of batch work" {
    try_page docs/batch.md
}

@test "the examples of finding bad hosts work" {
    try_page docs/hosts.md
}

@test "the examples of statistics and comparisons work" {
    try_page docs/analysis.md
}

@test "the examples of plots work" {
    try_page docs/plots.md
}

@test "the example of a report works" {
    try_page docs/report.md
}

@test "the examples of importing work" {
    try_page docs/import.md
}

@test "the example of a table works" {
    try_page docs/tables.md
}

@test "the examples of jobs work" {
    try_page docs/jobs.md
}

@test "the examples of back ends and templates work" {
    try_page docs/backends.md
}

@test "the store's examples work, and every column of its fixed views is described" {
    try_page docs/store.md
    local view
    for view in runs attempts jobs columns; do
        campaign query "SELECT * FROM $view LIMIT 0" | tr , '\n' |
            mentions "$(sed -n "/^### $view\$/,/^#/p" "$SOURCE_ROOT/docs/store.md")" '`' '`'
    done
}

@test "every key of the schema is described" {
    grep -oP '(KEY\(|^    \{)"\K[a-z_]+(?=", [A-Z]|"\))' "$SOURCE_ROOT/scheduler/plan/schema_keys.c" |
        mentions "$(tr -c 'a-z_' ' ' < <(cat "$SOURCE_ROOT"/docs/{spec,formats}.md))" ' ' ' '
}

@test "every command and option is described" {
    local page words names name
    page=$(<"$SOURCE_ROOT/docs/commands.md")
    words=$(tr -c 'a-z-' ' ' <<<"$page")
    names=$(command_names)
    mentions "$page" $'\n## ' $'\n' <<<"$names"
    for name in $names; do
        campaign "$name" --help | grep -oP '^  (-., )?\K--[a-z-]+' | mentions "$words" ' ' ' '
    done
}

@test "every name in the built-in templates is described" {
    grep -ohP '\{\{\w+\}\}' "$SOURCE_ROOT"/templates/jobs/* |
        mentions "$(<"$SOURCE_ROOT/docs/backends.md")" '`' '`'
}
