#!/usr/bin/env bats
# What the Makefile promises.

load common

OLD=$CAMPAIGN_BUILD/old-libraries

# Compilers that note their calls, a jansson with flags of its own, and old libraries. The linker
# still gets the system's, as a static program needs those.
setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    local compiler
    for compiler in cc mpicc; do
        printf '#!/bin/sh\necho "$*" >>%s\nexec %s "$@"\n' "$PWD/$compiler.calls" "$compiler" >"my-$compiler"
        chmod +x "my-$compiler"
    done
    mkdir modules
    sed 's/^Cflags:/& -DFROM_MODULE/; s|^Libs:|& -L/from/module|' \
        "$(pkg-config --variable pcfiledir jansson)/jansson.pc" >modules/jansson.pc
    sed "s|^Cflags:|& -I$OLD/include -I$OLD/include/glib-2.0 -I$OLD/lib/glib-2.0/include|
         s|^Libs:|& -Wl,-rpath,$OLD/lib|" \
        "$(pkg-config --variable pcfiledir glib-2.0)/glib-2.0.pc" >modules/glib-2.0.pc
}

setup() {
    cd "$BATS_FILE_TMPDIR" || return
}

# Some variables come from the environment, and some from the command line.
make_in_scratch() {
    env -u MAKEFLAGS -u ASAN_OPTIONS CC="$PWD/my-cc" CFLAGS='-O0 -DFROM_CFLAGS' MPICC="$PWD/my-mpicc" \
        make -C "$SOURCE_ROOT" -j "$(nproc)" BUILD="$PWD/build" LDFLAGS=-L/from/ldflags \
        CPPFLAGS=-DFROM_CPPFLAGS PKG_CONFIG_PATH="$PWD/modules" "$@"
}

@test "without MPI, make builds campaign and says that it left the kernels out" {
    run -0 make_in_scratch MPICC=no-such-mpicc
    has "$output" "kernels were left out"
    same campaign-worker "$(ls build/libexec/campaign)"
    has "$(build/bin/campaign --version)" "campaign "
}

@test "the worker needs no library but libc" {
    make_in_scratch MPICC=no-such-mpicc
    same libc.so.6 "$(readelf -d build/libexec/campaign/campaign-worker |
        sed -n 's/.*NEEDED.*\[\(.*\)\]/\1/p')"
}

@test "with GLib 2.56 and libyaml 0.1.7, campaign builds and reads the bundled campaigns alike" {
    [[ -e $OLD/lib/libglib-2.0.so ]] || skip "the old libraries are not installed: see tests/conda"
    make_in_scratch MPICC=no-such-mpicc
    local program=$PWD/build/bin/campaign flags file
    flags=$(grep -e ' -c cmd/main.c' cc.calls)
    # shellcheck disable=SC2086
    has "$(cc ${flags%% -MMD*} -E -dM -include glib.h -x c /dev/null)" "GLIB_MINOR_VERSION 56"
    same 3 "$(ldd "$program" | grep -cE "$OLD/lib/lib(glib|yaml|pcre2)")"
    cd "$BATS_TEST_TMPDIR"
    has "$("$program" plan "$SOURCE_ROOT/templates/campaigns/load.yaml" --scheduler local)" "48 runs"
    for file in "$SOURCE_ROOT"/templates/campaigns/*; do
        # Some need hosts or a scheduler, which they say only once they are read.
        run "$program" plan "$file" --scheduler local
        same "$("$CAMPAIGN_BUILD/bin/campaign" plan "$file" --scheduler local 2>&1)" "$output"
    done
}

@test "a missing library is named, with its package" {
    local module
    for module in sqlite3 glib-2.0 yaml-0.1 libpcre2-8; do
        cp "$(pkg-config --variable pcfiledir "$module")/$module.pc" "$BATS_TEST_TMPDIR"
    done
    PKG_CONFIG_LIBDIR=$BATS_TEST_TMPDIR run -2 make_in_scratch PKG_CONFIG_PATH=
    has "$output" "jansson, 2.9 or later, is missing (Debian: libjansson-dev"
    lacks "$output" libyaml-dev
}

@test "the demo runs an MPI campaign through to CSV" {
    make_in_scratch
    run -0 "$SOURCE_ROOT/tests/demo" build
    has "$output" "180 rows are in"
}

@test "CC, MPICC, CFLAGS, CPPFLAGS, LDFLAGS and PKG_CONFIG_PATH reach every call that they are for" {
    make_in_scratch
    same "$(find build/obj -name '*.o' | sort)" \
        "$(sed -n "s|.* -c .* -o $PWD/||p" cc.calls | sort -u)"
    same "$(find build/{bin,libexec} -type f | sort)" \
        "$(sed -n "s|.* -L/from/ldflags .* -o $PWD/||p" {cc,mpicc}.calls | sort -u)"
    run -1 grep -v FROM_CFLAGS {cc,mpicc}.calls
    run -1 grep -v FROM_CPPFLAGS mpicc.calls <(grep -e ' -c ' cc.calls)
    has "$(grep -e ' -c cmd/main.c' cc.calls)" -DFROM_MODULE
    has "$(grep /bin/campaign cc.calls)" -L/from/module
}

# Leaves the static archive unpacked in $STATIC.
unpack_static() {
    STATIC=$PWD/static
    # A repository of its own, as the sources may have come without one.
    export GIT_DIR=$PWD/repository GIT_WORK_TREE=$SOURCE_ROOT
    [[ ! -e $STATIC ]] || return 0
    git init --quiet
    git add --all
    git -c user.name=test -c user.email=test@example.org -c commit.gpgsign=false commit --quiet -m all
    make_in_scratch dist
    mkdir static
    tar -xf build/campaign-*-linux-"$(uname -m)".tar.gz -C static --strip-components 1
}

@test "the source archive holds what git tracks, and the Spack recipe its checksum" {
    unpack_static
    local digest
    same "$(git -C "$SOURCE_ROOT" ls-files | sort)" \
        "$(tar -tf build/campaign-*-src.tar.gz | sed -n 's|^[^/]*/\(.*[^/]\)$|\1|p' | sort)"
    cd build/spack_repo/campaign/packages/campaign
    read -r digest _ < <(sha256sum campaign-*-src.tar.gz)
    grep -qF "version(\"$("$STATIC/bin/campaign" --version | cut -d ' ' -f 2)\", sha256=\"$digest\")" package.py
    /usr/bin/python3 -m py_compile package.py
}

@test "the static archive has the manual, and the notices of all that is linked in" {
    unpack_static
    diff -r build/share static/share
    local library
    for library in libc libglib-2.0 libsqlite3 libjansson libyaml libpcre2-8; do
        grep -qi copyright "static/licenses/$(awk -v name="$library.a" '$1 == name { print $2 }' static/licenses/README)"
    done
    grep -q 'LESSER GENERAL PUBLIC' static/licenses/common-licenses/LGPL-2.1
}

@test "the static programs load no library, not for a user's name nor for a file's encoding" {
    ((EUID == 0)) || skip "mounting needs root"
    unpack_static
    run -0 readelf -l static/bin/campaign static/libexec/campaign/campaign-worker
    lacks "$output" DYNAMIC
    cd "$BATS_TEST_TMPDIR"
    # shellcheck disable=SC2016
    printf '%s\n' 'grid: {word: [größe]}' 'run: echo "v $word"' 'metrics: {v: v (.*)}' | iconv -f UTF-8 -t UTF-16 >s.yaml
    echo 'passwd: sss files' >nsswitch.conf
    local traced=(unshare --mount sh -ec 'mount --bind nsswitch.conf /etc/nsswitch.conf; exec "$@"' sh
        env -u HOME -u XDG_CONFIG_HOME LC_ALL=de_DE.ISO-8859-1 strace -A -o opened -e trace=openat
        "$STATIC/bin/campaign")
    "${traced[@]}" submit s.yaml --scheduler local --wait
    has "$("${traced[@]}" export s.yaml)" ,größe,1,größe
    has "$(<opened)" results.db
    run -1 grep -E '\.so(\.[0-9]+)?"|ld\.so\.cache' opened
}

@test "the manual's steps build the static archive's kernels, here with MPICH, and they run a campaign" {
    unpack_static
    cd "$BATS_TEST_TMPDIR"
    cp "$BATS_FILE_TMPDIR"/build/campaign-*-linux-*.tar.gz .
    local steps
    steps=$(sed -n '/^tar xf/,/^make/p' "$SOURCE_ROOT/docs/install.md")
    MAKEFLAGS='' MPICC=mpicc.mpich CFLAGS=-O0 WERROR=-Werror eval "${steps//x86_64/$(uname -m)}"
    cd "$(dirname "$(command -v campaign)")/.."
    has "$PWD" "$BATS_TEST_TMPDIR"
    same "$(ls "$BATS_FILE_TMPDIR/build/libexec/campaign")" "$(ls libexec/campaign)"
    has "$(readelf -d libexec/campaign/mpiload)" libmpich
    write_script bin/mpirun 'exec mpirun.mpich "$@"'
    run -0 "$SOURCE_ROOT/tests/demo" .
    has "$output" "180 rows are in"
}
