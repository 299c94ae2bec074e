#!/bin/bash
set -e
{{report_early_exit}}

# Open MPI 4 and 5 would refuse more ranks than cores, or root. Other MPIs ignore these.
export OMPI_MCA_rmaps_base_oversubscribe=${OMPI_MCA_rmaps_base_oversubscribe-1}
export PRTE_MCA_rmaps_default_mapping_policy=${PRTE_MCA_rmaps_default_mapping_policy-:oversubscribe}
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1

# On other hosts, Open MPI's ranks get only the variables that it is told to pass on. It refuses
# -x beside a list of the user's own.
pass_variables() {
    local name
    [[ ! -v OMPI_MCA_mca_base_env_list && $(mpirun --version 2>&1) == *"Open MPI"* ]] || return 0
    while read -r name; do
        case $name in
        _ | PWD | OLDPWD | SHLVL | HOSTNAME | DISPLAY | TMPDIR | KRB5CCNAME | SSH_* | XDG_* | OMPI_*) ;;
        *) options+=(-x "$name") ;;
        esac
    done < <(compgen -e)
}
# Each run's bash parses every function.
campaign_has_hosts=1{{if_hosts}}
[[ -v campaign_has_hosts ]] || unset -f pass_variables

launch() {
    local options=(-n "$NP")
    options+=(--hostfile "$HOSTFILE" --map-by node){{if_hosts}}
    pass_variables{{if_hosts}}
    options+=(--bind-to none){{if_slots}}
    options+=({{launch_options}})
    mpirun "${options[@]}" "$@"
}

{{prologue}}
{{launcher}}

{{worker}}
