#!/bin/bash
# build_faulty FOLDER: puts `faulty [NAME=VALUE...] COMMAND...` there, which preloads faults.c.
build_faulty() {
    cc -D_GNU_SOURCE -shared -fPIC -o "$1/faults.so" "$SOURCE_ROOT/tests/shims/faults.c" -ldl
    # ASan would insist on being loaded first.
    cat >"$1/faulty" <<EOF
#!/bin/sh
exec env LD_PRELOAD="$1/faults.so" ASAN_OPTIONS="\$ASAN_OPTIONS:verify_asan_link_order=0" "\$@"
EOF
    chmod +x "$1/faulty"
}

# at_each_write FUNCTION COMMAND...: runs the command on a copy of s.campaign, to count its durable
# writes, then calls `FUNCTION N FOLDER` for each with a fresh copy, several at a time. With $STRIDE,
# only for every so many. The slower sanitized build takes a third of those.
at_each_write() {
    local n lane lanes=() failed=0 step=${STRIDE:-1}
    ! is_sanitized || step=$((3 * step))
    build_faulty "$HOME/bin"
    cp -a s.campaign count
    EXECUTED=/dev/null faulty FAULT_AT=9999 FAULT_TRACE="$PWD/writes" "${@:2}" --dir count
    (($(wc -l <writes) >= step))
    for lane in 1 2 3 4 5 6; do
        for n in $(seq $((lane * step)) $((6 * step)) "$(wc -l <writes)"); do
            cp -a s.campaign "$n"
            echo "write $n: $(sed -n "${n}p" writes)"
            "$1" "$n" "$PWD/$n"
            rm -r "$n"
        done >"lane$lane" 2>&1 &
        lanes+=($!)
    done
    for lane in 1 2 3 4 5 6; do
        wait "${lanes[lane - 1]}" || { tail "lane$lane" && failed=1; }
    done
    ((!failed))
}
