"""Fetches the committed sources by URL, installs them, deletes them, and uses what is left."""

import os
import shutil
import sys
import unittest
from pathlib import Path

from support import ROOT, SKIPPED, SMALL, Case

PROJECT = """cmake_minimum_required(VERSION 3.22)
project(user C CXX)
{}
add_executable(in_c first.c)
add_executable(in_cpp first.cpp)
target_link_libraries(in_c latune::latune)
target_link_libraries(in_cpp latune::latune_static)
"""
UNOPTIMISED = "-DCMAKE_BUILD_TYPE=None"
FETCH = """include(FetchContent)
FetchContent_Declare(latune GIT_REPOSITORY "{}" GIT_TAG {})
FetchContent_MakeAvailable(latune)"""


class Install(Case):
    def build(self, name, getting_latune, *settings):
        source = self.dir / name
        source.mkdir()
        (source / "CMakeLists.txt").write_text(PROJECT.format(getting_latune))
        for extension in ["c", "cpp"]:
            shutil.copy(ROOT / "examples/first.c", source / f"first.{extension}")
        self.run_program("cmake", "-S", source, "-B", source / "build", *settings)
        self.run_program("cmake", "--build", source / "build", "--parallel", os.cpu_count())
        for program in ["in_c", "in_cpp"]:
            self.assertIn("|y|^2", self.run_program(source / "build" / program).stdout)

    def test_every_way_of_using_the_library(self):
        self.env.update(LATUNE_DEVICE="cpu", LATUNE_POLICY="default")
        commit = self.run_program("git", "-C", ROOT, "rev-parse", "HEAD").stdout.strip()
        settings = ["-DLATUNE_INSTALL=ON", "-DCMAKE_INSTALL_LIBDIR=lib", UNOPTIMISED]
        self.build("fetching", FETCH.format(ROOT.as_uri(), commit), *settings)
        self.run_program(
            "cmake", "--install", "fetching/build", "--prefix", self.dir / "first place"
        )
        shutil.rmtree(self.dir / "fetching")
        prefix = (self.dir / "first place").rename(self.dir / "prefix")

        self.build("finding", "find_package(latune 0.1 REQUIRED)", f"-DCMAKE_PREFIX_PATH={prefix}")
        self.env.update(PKG_CONFIG_PATH=f"{prefix}/lib/pkgconfig", LD_LIBRARY_PATH=f"{prefix}/lib")
        flags = self.run_program("pkg-config", "--cflags", "--libs", "latune").stdout.split()
        self.run_program("cc", "-std=c99", "-pedantic-errors", "finding/first.c", *flags)
        self.assertIn("|y|^2", self.run_program("./a.out").stdout)

        self.run_program(prefix / "bin/latune", "sweep", *SMALL)
        self.run_program(prefix / "bin/latune", "report", "--out", "report")
        self.assertTrue(list(self.dir.glob("report/*/*.svg")))

    def test_cpack_makes_a_package(self):
        self.run_program(
            "cpack", "--config", Path(os.environ["LATUNE"]).parent / "CPackConfig.cmake"
        )
        listing = self.run_program("tar", "-tf", *self.dir.glob("latune-*.tar.gz")).stdout
        for part in ["bin/latune", "include/latune/latune.h", "liblatune.a", "latune.pc"]:
            self.assertIn(part, listing)


if __name__ == "__main__":
    if not (ROOT / ".git").exists():
        print("skipped: this is not a git checkout")
        sys.exit(SKIPPED)
    unittest.main()
