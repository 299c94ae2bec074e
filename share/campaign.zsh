#compdef campaign
# Completion of campaign's command lines in zsh. The program does the work: see cmd/complete.h.

local program=${(Q)words[1]/#\~\//$HOME/} line
local -a answer names settings
answer=("${(@f)$($program --complete "${words[1,CURRENT-1]} $QIPREFIX$PREFIX" " ${words[CURRENT+1,-1]}" 2>/dev/null)}")
compset -P '--[a-z-]##='

for line in "${(@)answer[2,-1]}"; do
    # _describe wants NAME:DESCRIPTION.
    line=${${${line//\\/\\\\}//:/\\:}/$'\t'/:}
    if [[ $line == *= ]]; then
        settings+=("$line")
    else
        names+=("$line")
    fi
done
_describe name names -- settings -S '' && return

case $answer[1] in
    files) _files ;;
    folders) _files -/ ;;
    *) return 1 ;;
esac
