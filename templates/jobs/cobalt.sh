#!/bin/bash
#COBALT -n {{whole_nodes}}
#COBALT -t {{minutes}}
#COBALT --mode script
#COBALT -A {{account}}
#COBALT -q {{partition}}
#COBALT --attrs location={{location}}
#COBALT {{option}}

set -e
{{report_early_exit}}
{{setup}}

{{open_mpi}}

# Ranks are dealt to the hosts in turn.
launch() {
    local options=(-n "$NP")
    if is_open_mpi; then
        options+=(--hostfile "$HOSTFILE" --map-by node)
        options+=(--bind-to none){{if_slots}}
        pass_variables
    else
        options+=(-f "$HOSTFILE")
    fi
    options+=({{launch_options}})
    mpirun "${options[@]}" "$@"
}

{{prologue}}
{{launcher}}

if [[ ! -s $COBALT_NODEFILE ]]; then
    echo "Cobalt lists no hosts in $COBALT_NODEFILE; have the prologue write them there" >&2
    exit 1
fi
{{worker}}
