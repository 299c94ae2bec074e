#!/usr/bin/env bats
# Completion: what the program offers, and what real shells make of it at a terminal.
# shellcheck disable=SC2016

load setup

AWKWARD='x $(touch ran) `touch ran`;*&!! "a:b=c\ é'\'

write_sweep() {
    cat >sweep.yaml <<'END'
vars: {factor: 2}
profiles: {quick: {experiments: {extra: {run: 'true'}}}}
experiments:
  ping:
    grid: {'size, depth': [[1, 2]]}
    run: echo "rate 3"
    metrics: {rate: 'rate (\d+)'}
  pong: {run: 'true'}
END
}

# offers NAMES BEFORE [AFTER]: first the fall-back, then the names in order.
offers() {
    same "$1" "$(campaign --complete "campaign $2" "${3-}" 2>&1 | cut -f 1 |
        { read -r first && echo "$first" && LC_ALL=C sort; } | paste -sd ' ')"
}

# The shell's set-up, as the docs give it.
set_up() {
    awk -v wanted="$1" '/^```/ { inside = $0 == "```sh" && ++count == wanted; next } inside' \
        "$SOURCE_ROOT/docs/commands.md"
}

# completes_in SET_UP SHELL...: each line has keys to press, and the words that a command then gets.
completes_in() {
    write_sweep
    mkdir ~/.local 'some data'
    ln -s "$CAMPAIGN_BUILD/share" ~/.local/share
    campaign submit --tag before --wait
    campaign submit --tag "$AWKWARD" -e ping --wait
    jq -n --arg name "$AWKWARD" '{experiments: {($name): {run: "true"}}}' >~/odd.json
    local back=$'\2\2\2\2\2\2\2\2\2\2\2'
    local cases=(
        $'subm\t--pro\tq\t' 'submit|--profile|quick'
        $'plan sw\t--set fa\t7' 'plan|sweep.yaml|--set|factor=7'
        $'export --tag=be\t-e po\t' 'export|--tag=before|-e|pong'
        $'export --tag \'be\t' 'export|--tag|before'
        $'export --output=sweep.y\t' 'export|--output=sweep.yaml'
        $'status < sweep.y\t--js\t' 'status|--json'
        $'status --dir so\t' 'status|--dir|some data/'
        $'compare be\tx\t' "compare|before|$AWKWARD"
        $'status --tag=x\\ \\$\t' "status|--tag=$AWKWARD"
        $'plan -e x ~/odd.json'"$back"$'\t' "plan|-e|$AWKWARD|$HOME/odd.json"
        $'plan ~/none.yaml -e x\t' "plan|$HOME/none.yaml|-e|x"
    )
    local i keys=() wanted=()
    for ((i = 0; i < ${#cases[@]}; i += 2)); do
        # Ctrl-A goes back, to put another command in front.
        keys+=("campaign ${cases[i]}"$'\1note ')
        wanted+=("campaign|${cases[i + 1]}")
    done
    printf '%s\n' "$1" 'note() { local IFS="|"; printf "%s\n" "$*" >>~/noted; }' >~/set_up
    printf '%s\n' 'source ~/set_up' "${keys[@]}" |
        LC_ALL=C.UTF-8 TERM=vt100 /usr/bin/python3 "$BATS_TEST_DIRNAME/keyboard.py" "${@:2}"
    # zsh takes back the slash of a folder.
    same "$(printf '%s\n' "${wanted[@]%/}")" "$(sed 's|/$||' ~/noted)"
    [[ ! -e ran ]]
}

@test "bash completes words, and takes any name as text" {
    completes_in "$(set_up 1)" bash --norc
}

@test "zsh completes words, and takes any name as text" {
    completes_in "$(set_up 2)"$'\nbindkey -e' zsh --no-rcs
}

@test "completion knows every command, and the options of each" {
    local commands command
    commands=$(command_names | LC_ALL=C sort)
    offers "nothing $(paste -sd ' ' <<<"$commands")" 'help '
    # One function lists the options of all, and the sanitizers make each start costly.
    ! is_sanitized || commands='submit plot batch schema'
    for command in $commands; do
        offers "nothing $(campaign "$command" --help | grep -oP '^  (-., )?\K--[a-z-]+' | LC_ALL=C sort |
            paste -sd ' ')" "$command --"
    done
    offers 'nothing load' 'init lo'
    offers 'nothing local' 'submit --scheduler l'
    offers 'nothing table tsv' 'summary --format t'
    offers 'nothing tsv' 'export --format=t'
    offers 'nothing pdf png' 'plot --format p'
    offers 'files hpcg hpl' 'parse hp'
    offers files 'parse hpl '
    offers folders 'import '
    offers files 'batch --wait run_pairs --'
}

@test "completion finds names in the spec, and in the store once there is one" {
    write_sweep
    offers 'nothing ping pong' 'plan -e '
    offers 'nothing extra ping pong' 'plan --profile=quick -e '
    offers 'nothing depth= factor= size=' 'submit sweep --set '
    offers nothing 'export -e '
    campaign submit --tag before --wait
    campaign submit --tag after -e ping --wait
    echo 'run: "true"' >other.yaml
    offers 'files other.yaml sweep.yaml' 'plan '
    offers 'nothing other' 'plan -e ' ' other.yaml'
    offers nothing 'plan -e '
    offers 'nothing after before' 'compare '
    offers 'nothing after before' 'report sweep.yaml before '
    offers 'nothing ping' 'export -e '
    offers 'nothing ping' 'export 2>&1 >> other.yaml -e ' ' 2>/dev/null'
    offers files 'export -e ping> '
    offers 'nothing ping pong' 'export -e ' ' --tag before'
    offers 'nothing rate' 'summary --metric '
    offers 'nothing depth size' 'compare --by '
    offers 'nothing depth rate size' 'plot --y '
    offers "nothing $(sql 'SELECT run_id FROM runs ORDER BY 1')" 'logs '
    mv sweep.campaign ~/elsewhere
    offers 'nothing before' 'status --dir ~/elsewhere --tag b'
}

@test "completion offers no name that can't be typed safely, nor a part of too many" {
    jq -n '{experiments: {"a\tb": {}, "a\u001b[2J": {}, "a$b": {}, "a b": {}}}' >odd.json
    offers 'nothing a b a$b' 'plan -e '
    same $'nothing\na b' "$(campaign --complete 'campaign plan -e "a' '' a)"
    echo '{grid: {i: {from: 1, to: 1001}}, needs: first, run: "true", experiments: {first: {run: "false", grid: {j: 1}}, rest: {}}}' >s.yaml
    run -1 campaign submit s.yaml --wait
    offers 'files s.campaign' 'show '
    offers "nothing $(sql "SELECT run_id FROM runs WHERE run_id LIKE 'a%' ORDER BY 1")" 'show a'
}

@test "completion says nothing of faults, starts no process and writes nothing" {
    write_sweep
    campaign submit --tag before --wait
    # Given a log_path, the sanitizers would make its folder.
    ASAN_OPTIONS=detect_leaks=0 UBSAN_OPTIONS='' strace -f -o ~/trace -e trace=%file,%process,%network \
        campaign --complete 'campaign status --tag ' '' | grep -x before
    same '' "$(tail -n +2 ~/trace | grep -E 'exec|clone|fork|socket|O_WRONLY|O_RDWR|mkdir|rename|link\(' | grep -v readlink)"
    echo damaged >sweep.campaign/results.db
    offers nothing 'status --tag '
    echo 'experiments: [' >sweep.yaml
    offers nothing 'plan -e '
    mkfifo pipe.yaml
    offers nothing 'plan pipe.yaml -e '
    offers nothing $'sumbit --\xff'
    run -0 campaign --complete
    same '' "$output"
}
