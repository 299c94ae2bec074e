#!/bin/bash
# Prints the C source of the table in builtin.h, for the files given.
set -euo pipefail

echo '#include "templates/builtin.h"'
echo 'const struct builtin builtins[] = {'
for file in "$@"; do
    echo "{\"$file\", (const char *)(const unsigned char[]){"
    od -An -v -tu1 "$file" | sed 's/[0-9][0-9]*/&,/g'
    echo '0}},'
done
echo '{0, 0}};'
