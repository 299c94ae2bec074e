#!/bin/bash
#PBS -l select={{select}}
#PBS -l place={{place}}
#PBS -l walltime={{time}}
#PBS -A {{account}}
#PBS -q {{partition}}
#PBS -S /bin/bash
#PBS -r n
#PBS {{option}}

set -e
{{report_early_exit}}
{{setup}}

{{open_mpi}}

# The node file has a line for each rank. Other MPIs read it themselves; Open MPI, only if so built.
launch() {
    local options=(-n "$NP") binding=()
    binding=(--bind-to none){{if_slots}}
    binding=(--bind-to none) # or a rank would get 1 of its {{cpus_per_rank}} cores
    if is_open_mpi; then
        options+=(--host "$(paste -sd , "$PBS_NODEFILE")" "${binding[@]}")
        pass_variables
    fi
    options+=({{launch_options}})
    mpirun "${options[@]}" "$@"
}

{{prologue}}
{{launcher}}

{{worker}}
