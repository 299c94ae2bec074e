#!/bin/bash
# CPU seconds for `summary` of a million rows, against a plain GROUP BY with avg in sqlite3.
# shellcheck source=tests/bench/common.bash
source "${0%/*}/common.bash"

# measure POINTS REPEATS SIZES
measure() {
    local store=$1x$2x$3.campaign
    mkdir logs
    awk -v points="$1" -v repeats="$2" -v sizes="$3" 'BEGIN {
        for (point = 1; point <= points; point++)
            for (repeat = 1; repeat <= repeats; repeat++) {
                file = "logs/" point "-" repeat
                print "# keys: size\nsize latency rate" >file
                for (size = 1; size <= sizes; size++)
                    printf "%d %.3f %.1f\n", size, 1 + rand(), 1000 * rand() >file
                close(file)
            }
    }'
    campaign import logs --dir "$store" --parse table --match '{point}-{repeat}' 2>/dev/null
    rm -r logs
    for _ in 1 2 3; do
        echo "$(cpu_seconds campaign summary --dir "$store") $(cpu_seconds sqlite3 -csv "$store/results.db" \
            'SELECT point, size, avg(latency), avg(rate) FROM results_table GROUP BY point, size')"
    done | report "$1 points, $2 repeats, $3 keys" 0 2
}

heading summary sqlite3
measure 100 10 1000
measure 500 2 1000
