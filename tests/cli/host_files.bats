#!/usr/bin/env bats
# Host files, as MPI libraries, schedulers and editors write them.

load setup

hosts_of() {
    echo "{run: hostname, hosts: {file: '$1', batch: 100, min_batch: 1}}" >s.yaml
    campaign plan --list | tail -n +2 | cut -d , -f 4- | tr -d '"'
}

@test "a host file gives the same hosts however it was saved" {
    printf '# Räck 1\n\nn01 slots=4 # new\nn02:4\n\tn03\nn03\nN03\nn[04-05]' >plain
    sed 's/$/\r/' plain >crlf
    tr '\n' '\r' <plain >cr
    printf '\xef\xbb\xbf' | cat - crlf >marked
    iconv -f UTF-8 -t UTF-16LE marked >powershell
    iconv -f UTF-8 -t UTF-16BE marked >big_endian
    iconv -f UTF-8 -t CP1252 crlf >ansi
    local file
    for file in plain crlf cr marked powershell big_endian ansi; do
        same "$file n01,n02,n03,n04,n05" "$file $(hosts_of "$file")"
    done
}

@test "a host file that is not text, or is cut within a character, is refused by name" {
    printf 'n\0001\000' >unmarked
    printf '\xff\xfen\0001' >short
    local file
    for file in unmarked short; do
        run hosts_of "$file"
        has "$output" "s.yaml:1:31: $file is not text; save it as UTF-8"
    done
}

@test "other people's host files are read" {
    use_public_samples
    local folder=$SAMPLES/hosts
    same "$(echo machine-n{01..31} | tr ' ' ,)" "$(hosts_of "$folder/mpich-colon.txt")"
    same HDF-1,HDF-2 "$(hosts_of "$folder/mpich-colon4.txt")"
    same hostname1,hostname2,hostname3,hostname4 "$(hosts_of "$folder/opa-mpi_hosts.txt")"
    same compute-2-8 "$(hosts_of "$folder/pbs-nodefile.txt")"
    same n001,n002,n003,n004,n005 "$(hosts_of "$folder/plain-names.txt")"
}
