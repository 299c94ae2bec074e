# `make` builds the MPI kernels with the mpicc on PATH, or with MPICC. `make -B` builds them anew.

BUILD := .
include flags.mk kernels.mk
