# Completion of campaign's command lines in bash. The program does the work: see cmd/complete.h.
# shellcheck shell=bash

_campaign() {
    local fallback='' name
    COMPREPLY=()
    {
        read -r fallback
        while IFS= read -r name; do
            COMPREPLY+=("$name")
        done
    } < <("${1/#\~\//$HOME/}" --complete "${COMP_LINE:0:COMP_POINT}" "${COMP_LINE:COMP_POINT}" "$2" 2>/dev/null)
    case $fallback in
        files) compopt -o default ;;
        folders) compopt -o dirnames ;;
    esac
    [[ ${COMPREPLY[0]-} != *= ]] || compopt -o nospace
}

complete -F _campaign campaign
