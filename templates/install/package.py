# For Spack 1.0 or later. `make dist` fills in the version, and puts its archive beside this file.

from pathlib import Path

from spack_repo.builtin.build_systems.makefile import MakefilePackage

from spack.package import *


class Campaign(MakefilePackage):
    """Runs a command for every point of a parameter grid, as batch jobs, and collects the
    results in SQLite."""

    url = Path(__file__).with_name("campaign-{{version}}-src.tar.gz").as_uri()

    version("{{version}}", sha256="{{sha256}}")

    variant("mpi", default=True, description="Build the MPI kernels of the bundled campaigns")
    variant("plots", default=False, description="Bring gnuplot, for figures")

    depends_on("c", type="build")
    depends_on("pkgconfig", type="build")
    depends_on("sqlite@3.26:")
    depends_on("jansson@2.9:")
    depends_on("glib@2.56:")
    depends_on("libyaml@0.1.7:")
    depends_on("pcre2@10.32:")
    depends_on("mpi", when="+mpi", type=("build", "link", "run"))
    depends_on("liburing", when="+mpi")
    depends_on("numactl", when="+mpi")
    depends_on("gnuplot", when="+plots", type="run")

    # `make test` would install system packages.
    build_time_test_callbacks = []
    sanity_check_is_file = ["bin/campaign", "libexec/campaign/campaign-worker"]

    @property
    def build_targets(self):
        # Without a compiler of that name, make leaves the kernels out.
        mpicc = self.spec["mpi"].mpicc if self.spec.satisfies("+mpi") else "no-mpicc"
        return [f"MPICC={mpicc}"]

    @property
    def install_targets(self):
        return ["install", f"PREFIX={self.prefix}", *self.build_targets]
