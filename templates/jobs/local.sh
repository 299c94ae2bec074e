#!/bin/bash
set -e
{{report_early_exit}}

# Open MPI 4 and 5 would refuse more ranks than cores, or root. Other MPIs ignore these.
export OMPI_MCA_rmaps_base_oversubscribe=${OMPI_MCA_rmaps_base_oversubscribe-1}
export PRTE_MCA_rmaps_default_mapping_policy=${PRTE_MCA_rmaps_default_mapping_policy-:oversubscribe}
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1

{{open_mpi}}{{if_hosts}}

launch() {
    local options=(-n "$NP")
    options+=(--hostfile "$HOSTFILE" --map-by node){{if_hosts}}
    ! is_open_mpi || pass_variables{{if_hosts}}
    options+=(--bind-to none){{if_slots}}
    options+=({{launch_options}})
    mpirun "${options[@]}" "$@"
}

{{prologue}}
{{launcher}}

{{worker}}
