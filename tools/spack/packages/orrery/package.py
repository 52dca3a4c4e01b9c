"""Spack's recipe for Orrery, which it builds from a clone. See docs/install.md."""

from spack.package import CMakePackage, depends_on, license, variant, version


class Orrery(CMakePackage):
    """A batch experiment runner for HPC clusters."""

    license("MIT")
    version("0.1.0")
    variant("report", default=True, description="Install what the report and studies need")

    depends_on("c", type="build")
    depends_on("cmake@3.20:", type="build")
    depends_on("mpi")
    depends_on("hdf5@1.10.7: ~mpi")
    depends_on("iconv")
    depends_on("isa-l")
    depends_on("jansson")
    depends_on("libyaml")
    depends_on("sleef@3.5:3")
    depends_on("xxhash@0.8:")
    depends_on("python@3.10:", type="run", when="+report")
    depends_on("py-h5py ~mpi", type="run", when="+report")
    depends_on("py-matplotlib", type="run", when="+report")
    depends_on("py-pandas", type="run", when="+report")
    depends_on("py-pillow@9:", type="run", when="+report")
    depends_on("py-scipy@1.9:", type="run", when="+report")

    def cmake_args(self) -> list[str]:
        return [self.define("MPI_C_COMPILER", self.spec["mpi"].mpicc),
                self.define("ORRERY_STATIC_HDF5", False)]
