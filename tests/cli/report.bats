#!/usr/bin/env bats
# `report`, as a browser sees it. page.html does the looking.
# shellcheck disable=SC2016,SC2154

load setup

# look NAME...: loads each NAME.html, which must fetch nothing and fit at any width.
look() {
    local IFS=, unsandboxed=()
    ((EUID)) || unsandboxed=(--no-sandbox)
    cp "$BATS_TEST_DIRNAME/page.html" page.html
    timeout 300 chromium --headless --disable-gpu --disable-quic --no-first-run --disable-sync \
        --disable-background-networking --disable-component-update "${unsandboxed[@]}" \
        --host-resolver-rules='MAP * ~NOTFOUND' --user-data-dir="$BATS_TEST_TMPDIR/browser" \
        --allow-file-access-from-files --dump-dom "file://$PWD/page.html?$*" 2>chromium.log 3>&- |
        sed -n 's/.*<body>FOUND \(.*\) END.*/\1/p' >found
    same "$((2 * $#)) []" "$(jq -r '[.[][]] | "\(length) \([.[].faults[]])"' found)"
}

# seen NAME FILTER: what the wide view holds, a line for each value.
seen() {
    jq -r ".$1[\"1280\"] | $2" found
}

@test "the page leads with what happened, and has plots, statistics, failures and the spec" {
    cat >s.yaml <<'EOF'
description: How long a ping takes
vars: {cost: 10}
attempts: 1
repeats: 3
inputs: tool
experiments:
  ping:
    description: Two paths
    grid: {path: [near, far], mode: fast}
    run: |
      [[ $path == near ]] && base=100 || base=$((20 * cost))
      echo '# keys: size'; echo size latency
      for size in 8 64 512 4096; do echo "$size $((base + size / 64 + REPEAT))"; done
    parse: table
    columns: {latency: {unit: us, better: lower}}
    plots: [{x: size, y: latency, by: path}, {x: size, y: typo}]
  crash: {grid: {i: 7}, repeats: 1, run: 'echo "no route" >&2; exit 3'}
EOF
    echo 1 >tool
    run -1 campaign submit --wait --tag before
    echo 2 >tool
    run -1 campaign submit --wait --tag after --set cost=15
    run -0 campaign report --tag before -o one.html
    has "$output" 'not every run is done (6 done, 1 failed)'
    has "$output" "plot 'ping-2'"
    campaign report before after >two.html
    campaign report s.yaml --by path near far --where 'size = 8' -e ping >by.html
    mkdir bare
    run -0 env PATH="$PWD/bare" "$CAMPAIGN_BUILD/bin/campaign" report --tag before -o plain.html
    has "$output" 'Debian: gnuplot-nox'
    look one two by plain

    same $'s · before\ns before\nHow long a ping takes' "$(seen one '.title, .header[]')"
    same 'doubt: Runs Ended incomplete. Of 7 runs: 6 done, 1 failed.
bad: Failures 1 run failed: exit status 3, after “no route”
plain: ping latency goes from 102.0 to 266.0 us (typically ±1.4%), and is lowest at path = near, size = 8' \
        "$(seen one '.glance[:3][]')"
    same 'results failures progress provenance spec' "$(seen one '.sections | keys_unsorted | join(" ")')"
    same $'path|size|latency (us)|±|runs\nnear|8|102.0|±2.4%|3' "$(seen one '.sections.results.tables[0][:2][]')"
    has "$(seen one '.sections.results.tables[1][]')" 'far|fast|4096|latency|us|3|266.0|266.0|1.000|263.5|268.5|265.0|267.0'
    has "$(seen one .sections.results.text)" 'Two paths'
    has "$(seen one .sections.results.text)" 'Throughout: mode = fast'
    has "$(seen one '.sections.results.cuts[]')" typo
    has "$(seen one '.figures[].words[]')" far
    same true "$(jq '.one | .["375"].figures[0].width < 420 and .["1280"].figures[0].width > 420' found)"
    has "$(seen one .sections.failures.text)" 'crash, i = 7 on '
    has "$(seen one '.sections.failures.code[]')" 'stderr| no route'
    same 'experiment|runs|done|failed ping|6|6|0 crash|1|0|1' "$(seen one '.sections.progress.tables[0] | join(" ")')"
    has "$(seen one .sections.provenance.text)" "$(uname -r)"
    has "$(seen one .sections.provenance.text)" "$(sha256sum <<<1 | cut -c-12)"
    same "$(<s.yaml)" "$(seen one '.sections.spec.code[]')"

    same 's · after comparison' "$(seen two '"\(.title) \(.sections | keys_unsorted[0])"')"
    has "$(seen two '.glance[]')" 'bad: Comparison From before to after: 4 worse'
    has "$(seen two '.glance[]')" 'Worst change latency +49.5%, from 202.0 to 302.0 us (ping, path = far, mode = fast, size = 8)'
    has "$(seen two '.glance[]')" 'Not every run of before is done'
    has "$(seen two '.sections.comparison.tables[0][1]')" 'worse|+49.5%|latency|far|fast|8|'
    has "$(seen two '.sections.comparison.tables[1][]')" 'vars.cost|10|15'
    has "$(seen two '.sections.provenance.tables[][]')" cost=15
    has "$(seen by '.glance[]')" 'From path = near to far: 1 worse'
    has "$(seen by '.header[]')" 'only the rows where size = 8'

    same "$(seen one .sections.results.tables)" "$(seen plain .sections.results.tables)"
    same '[]' "$(seen plain .figures)"
    has "$(seen plain '.sections.results.cuts[]')" 'Debian: gnuplot-nox'
}

@test "hostile text stays text, and hosts, links, imported logs and unfinished runs are shown" {
    export EVIL='</pre></td><script>document.title=`x`</script><b onclick="a">'\''&amp;{{head}}'
    local long
    long=$(printf 'w%.0s' {1..300})
    jq -n --arg long "$long" '{description: (env.EVIL + $long), attempts: 1, vars: {v: 1},
        grid: {p: [env.EVIL, $long, "fails" + env.EVIL]}, parse: "json",
        plots: [{x: "p", y: env.EVIL, title: env.EVIL}],
        run: "[[ $p != fails* ]] || { echo \"$p\" >&2; exit 1; }; jq -cn \"{(env.EVIL): $v}\""}' >evil.json
    run -1 campaign submit evil.json --wait --tag "$EVIL" --set v=1
    run -1 campaign submit evil.json --wait --tag "2$EVIL" --set v=2
    campaign report evil.json "$EVIL" "2$EVIL" -o evil.html

    cat >scan.yaml <<'EOF'
hosts: {list: 'n[1-6]', batch: 6, judge: {metric: rate, between: [a, b], better: higher}}
run: |
  echo a b rate
  for a in {1..5}; do for ((b = a + 1; b <= 6; b++)); do echo "n$a n$b $((a * b == 30 ? 40 : 100))"; done; done
parse: {format: table, keys: [a, b]}
EOF
    campaign submit scan.yaml --wait
    campaign report scan.yaml -o scan.html

    mkdir logs
    printf 't\n4\n' >logs/8.txt
    echo 'not a table' >logs/16.txt
    run -1 campaign import logs --parse table --match '{n}.txt'
    campaign report imported.campaign -o logs.html

    write_gated_spec '[1, 2]'
    campaign submit s.yaml 3>&-
    eventually has_started 1
    campaign report s.yaml -o early.html
    look evil scan logs early

    same "evil · 2$EVIL" "$(seen evil .title)"
    same "$EVIL$long" "$(seen evil '.header[1]')"
    same "$(<evil.json)" "$(seen evil '.sections.spec.code[]')"
    has "$(seen evil '.sections.failures.code[]')" "stderr| fails$EVIL"
    has "$(seen evil '.sections.results.tables[0][0]')" "p|$EVIL"
    has "$(seen evil '.sections.results.tables[0][1]')" "$EVIL|2.000"
    has "$(seen evil '.sections.comparison.tables[0][0]')" "|$EVIL|2$EVIL"
    has "$(seen evil '.figures[0].caption')" "$EVIL"
    has "$(seen evil '.figures[0].words[]')" '</pre></td><script>'
    same 0 "$(seen evil '.figures[0].scripts')"

    has "$(seen scan '.glance[]')" 'Hosts 6 hosts'
    same '-60 -60' "$(seen scan '.sections.hosts.slow | join(" ")')"
    has "$(seen scan '.sections.hosts.tables[][]')" 'n5|0|0|0|0||-60'

    has "$(seen logs '.glance[]')" 't is 4.000'
    has "$(seen logs '.glance[]')" 'Imported 1 log, last changed'
    has "$(seen logs .sections.failures.text)" 16.txt
    has "$(seen early '.glance[0]')" 'doubt: Runs Not finished, so the results may change. Of 2 runs:'
}

@test "a page stays under 5 MB, and says what it thinned and cut" {
    mkdir logs
    awk 'BEGIN { print "# keys: size\nsize t"; for (i = 1; i <= 20000; i++) print i, i == 15000 ? 9e6 : i * 7919 % 1000 }' \
        >logs/long.1
    # Escaped, a table of these would take over 5 MB.
    awk -v key="$(printf '&%.0s' {1..190})" 'BEGIN { print "# keys: a b c d e f g h i j k\na b c d e f g h i j k t"
        for (i = 0; i < 500; i++) { for (k = 0; k < 11; k++) printf "%s%d ", key, i; print i } }' >logs/wide.1
    campaign import logs --parse table --match '{experiment}.{repeat}'
    campaign report -o big.html
    (($(wc -c <big.html) < 5000000))
    grep -q 'Thinned from 20000 points' big.html
    grep -q 'Only the first 500 of 20,000 rows are shown; <code>campaign summary</code> gives all' big.html
    grep -Eq 'Only the first [0-9]+ of 500 rows' big.html
    grep -q 'is highest at size = 15000' big.html
}

@test "a terminal gets a file, unsettled points are told, and a mistake gets a message and leaves the old page" {
    printf '%s\n' 'run: echo "$REPEAT"' "metrics: {v: '(\d)'}" 'repeats: {min: 3, max: 4, metric: v, within: 1%}' >s.yaml
    campaign submit --wait
    run -0 script -qec 'campaign report' /dev/null </dev/null
    has "$output" 'wrote s-report.html'
    grep -q "Caution</a> <span>s: &apos;v&apos; never settled" s-report.html
    cp s-report.html old
    run -2 campaign report default defualt -o s-report.html
    has "$output" "unknown tag 'defualt'"
    run -2 campaign report s.yaml default -o s-report.html
    has "$output" '--tag default'
    run -2 campaign report default -o s-report.html
    has "$output" '--tag default'
    run -2 campaign report --by mode
    has "$output" 'two of its values'
    run -2 campaign report -o s.pdf
    has "$output" 'print it from a browser'
    run -3 campaign report -o /dev/full
    cmp old s-report.html
}
