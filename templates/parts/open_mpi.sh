is_open_mpi() {
    [[ $(mpirun --version 2>&1) == *"Open MPI"* ]]
}

# On other hosts, Open MPI's ranks get only the variables that it is told to pass on. It refuses
# -x beside a list of the user's own.
pass_variables() {
    local name
    [[ ! -v OMPI_MCA_mca_base_env_list ]] || return 0
    while read -r name; do
        case $name in
        _ | PWD | OLDPWD | SHLVL | HOSTNAME | DISPLAY | TMPDIR | KRB5CCNAME | SSH_* | XDG_* | OMPI_*) ;;
        # PBS gives each host its own.
        PBS_* | *_VISIBLE_DEVICES) [[ -v PBS_JOBID ]] || options+=(-x "$name") ;;
        *) options+=(-x "$name") ;;
        esac
    done < <(compgen -e)
}
