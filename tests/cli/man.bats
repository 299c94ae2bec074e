#!/usr/bin/env bats
# The manual pages. Their examples are those of the docs, which docs.bats runs.
# shellcheck disable=SC2016

load setup

shown() {
    mandoc -T ascii -O width=1000 "$CAMPAIGN_BUILD/share/man/man$2/$1.$2" | sed 's/.\x08//g; s/^ *//'
}

# part PAGE HEADING
part() {
    sed -n "/^$2\$/,/^[A-Z ]\\+\$/p" <<<"$1"
}

@test "mandoc finds no fault in the pages, and no Markdown is left in them" {
    mandoc -T lint -W warning "$CAMPAIGN_BUILD"/share/man/man?/*
    run -1 grep -E '\]\(|\*\*|`|^\| ' "$CAMPAIGN_BUILD"/share/man/man?/*
}

@test "each command has a page, with its options, its exit statuses and an example" {
    local command commands page overview
    commands=$(command_names)
    overview=$(shown campaign 1)
    for command in $commands; do
        page=$(shown "campaign-$command" 1)
        has "$page" $'\n'"campaign-$command - "
        same "$(campaign "$command" --help | grep -oP '^  \K(-., )?--\S+')" \
            "$(part "$page" OPTIONS | grep -oP '^(-., )?--\S+')"
        has "$(part "$page" 'EXIT STATUS')" $'\n2 '
        has "$(part "$page" EXAMPLES)" "campaign $command"
        has "$overview" $'\n'"$command"
    done
    has "$(part "$(shown campaign-submit 1)" 'EXIT STATUS')" $'\n130 '
    lacks "$(part "$(shown campaign-export 1)" 'EXIT STATUS')" $'\n1 '
}

@test "every line of the docs' examples is shown as it must be typed" {
    local name pages
    pages=$(shown campaign 1; shown campaign-spec 5; for name in $(command_names); do shown "campaign-$name" 1; done)
    awk '/^```/ { inside = !inside; next } inside' "$SOURCE_ROOT"/docs/{commands,spec}.md | sed 's/^ *//' >lines
    [[ -s lines ]]
    same '' "$(grep -vxFf <(echo "$pages") lines)"
}

@test "the shared options are listed with the commands that take them" {
    local options listed option command takers count=0
    command_names >~/commands
    for command in $(<~/commands); do
        part "$(shown "campaign-$command" 1)" OPTIONS | grep -oP '^(-., )?\K--[a-z-]+' >"$command.options"
    done
    while IFS='|' read -r _ options listed _; do
        takers=$(grep -oP '`\K[a-z]+(?=`)' <<<"$listed" | sort)
        [[ $listed != *'all but'* ]] || takers=$(grep -vxF "$takers" ~/commands | sort)
        while read -r option; do
            # hosts knows --where only to refuse it, and report has no --format.
            same "$option: $takers" "$option: $(grep -lxe "$option" -- * | cut -d . -f 1 | sort |
                case $option in --where) grep -vx hosts ;; --output) grep -vx report ;; *) cat ;; esac)"
            count=$((count + 1))
        done < <(grep -oP -- '--[a-z-]+' <<<"$options")
    done < <(sed -n '/^## Shared options/,/^## E/p' "$SOURCE_ROOT/docs/commands.md" | grep '^| `')
    ((count > 10))
}
