#!/bin/bash
#SBATCH --time={{time}}
#SBATCH --nodes={{nodes}}
#SBATCH --ntasks={{ranks}}
#SBATCH --ntasks-per-node={{ranks_per_node}}
#SBATCH --cpus-per-task={{cpus_per_rank}}
#SBATCH --gpus-per-node={{gpus_per_node}}
#SBATCH --mem={{memory_mib}}M
#SBATCH --exclusive{{if_exclusive}}
#SBATCH --partition={{partition}}
#SBATCH --account={{account}}
#SBATCH --qos={{qos}}
#SBATCH --constraint={{constraint}}
#SBATCH --reservation={{reservation}}
#SBATCH --nodelist={{nodelist}}
#SBATCH {{option}}

set -e
{{report_early_exit}}
# Even where the job got no environment from sbatch, its steps get the run's.
export SLURM_EXPORT_ENV=ALL

launch() {
    local options=(--ntasks="$NP" --kill-on-bad-exit=1)
    options+=(--cpus-per-task={{cpus_per_rank}})
    if [[ -n $CAMPAIGN_PMIX && -z ${SLURM_MPI_TYPE-} ]]; then
        options+=(--mpi=pmix)
    fi
    srun "${options[@]}" "$@"
}

# The ranks of an srun that had to be killed run on until their step is cancelled.
stop_steps() {
    squeue --steps --jobs="$SLURM_JOB_ID" --noheader --format=%i | grep -E '\.[0-9]+$' |
        xargs --no-run-if-empty scancel --signal=KILL
}

{{prologue}}

CAMPAIGN_PMIX=$(srun --mpi=list 2>&1 | grep -m 1 pmix || true)
export CAMPAIGN_PMIX
{{worker}}
