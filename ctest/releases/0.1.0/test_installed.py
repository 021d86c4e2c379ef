"""The installed files. CMakeLists.txt asks for the CMake targets and functions."""

import os

from pins import HAS_CUDA, PREFIX, Pin


class Installed(Pin):
    def assert_holds(self, folder: str, names: str) -> None:
        self.assert_includes(os.listdir(PREFIX / folder), names)

    def test_the_harness(self) -> None:
        self.assert_holds("bin", "assay assay-tests assay-emulate")
        self.assert_holds("include/assay", "subject.h subject.hpp emulator_probe.h")
        self.assert_holds("lib/assay/python/assay", "__init__.py py.typed")
        self.assert_holds("share/assay/regressions", "found.cases huge.cases reported.cases")
        self.assert_holds(
            "share/assay/expectations",
            "cub.cases cupy.cases eigen.cases eigen-5.0.cases numpy.cases torch.cases",
        )
        self.assert_holds("share/doc/assay/examples", "tutorial")

    def test_the_bundle(self) -> None:
        self.assert_holds(".", "dashboard.cmake CTestTestfile.cmake shards.sbatch")

    if HAS_CUDA:

        def test_the_library(self) -> None:
            self.assert_holds("lib", "libassay.a libassay_planner.a")
            self.assert_holds(
                "include/assay",
                """assay.hpp context.hpp dims.hpp dlpack.hpp dtype.hpp options.hpp plan.hpp
                status.hpp view.hpp expression.cuh fused.cuh""",
            )
