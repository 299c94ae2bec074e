#!/bin/bash
# A spec that is refused gets one message, and leaves nothing behind.

# refuses WORDS [OPTION...]
refuses() {
    local status=0 words
    words=$(campaign submit s.yaml --wait "${@:2}" 2>&1 >~/stdout) || status=$?
    has "$words" "$1"
    same 2 "$status"
    [[ ! -s ~/stdout && ! -e s.campaign && ! -e ran ]]
}

# refused WORDS LINE...
refused() {
    spec "${@:2}"
    refuses "$1"
}
