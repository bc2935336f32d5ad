"""What `cmake --install` gives: the executable, and a package that other programs build against."""

import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

from harness import PATIENCE, TICKWOOD

PROJECT = """
cmake_minimum_required(VERSION 3.22)
project(robot C)
find_package(tickwood REQUIRED)
add_executable(robot robot.c)
target_link_libraries(robot tickwood::ros)
"""
PROGRAM = """
#include <stdio.h>
#include <tickwood/ros.h>

int main(void) {
    tw_ros_error error;
    const char *arguments[] = {"-p", "speed:=0.5"};
    tw_interfaces *types = tw_interfaces_create();
    tw_ros *ros = tw_ros_open(
        &(tw_ros_options){TW_ROS_OFFLINE, types, "robot", arguments, 2}, &error);
    printf("%s %g\\n", tw_ros_node_name(ros), tw_ros_real_parameter(ros, "speed", 0));
    tw_ros_close(ros);
    tw_interfaces_destroy(types);
}
"""


def output_of(*command):
    return subprocess.run(
        command, check=True, stdout=subprocess.PIPE, text=True, timeout=PATIENCE
    ).stdout


def exports(path):
    return set(output_of("nm", "-D", "--defined-only", "--format=just-symbols", path).split())


class Installed(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        scratch = tempfile.TemporaryDirectory()
        cls.addClassCleanup(scratch.cleanup)
        cls.prefix = Path(scratch.name)
        output_of("cmake", "--install", Path(TICKWOOD).parent, "--prefix", cls.prefix)

    def test_the_executable_has_the_packages_version(self):
        package = (self.prefix / "share/tickwood/package.xml").read_text()
        version = re.search("<version>(.*)</version>", package)[1]
        self.assertIn(version, output_of(self.prefix / "bin/tickwood", "--version").split())

    def test_the_libraries_export_the_public_functions_and_no_others(self):
        headers = "".join(path.read_text() for path in self.prefix.glob("include/tickwood/*.h"))
        public = set(re.findall(r"^TW_API [^(;]*\b(tw_\w+)\(", headers, re.MULTILINE))
        engine = exports(self.prefix / "lib/libtickwood.so")
        ros = exports(self.prefix / "lib/libtickwood_ros.so")
        self.assertIn("tw_ros_open", ros)
        self.assertEqual(ros, public - engine)
        self.assertEqual(public - exports(self.prefix / "bin/tickwood"), set())

    def test_a_program_embeds_the_ros_layer(self):
        source = self.prefix / "robot"
        source.mkdir()
        (source / "CMakeLists.txt").write_text(PROJECT)
        (source / "robot.c").write_text(PROGRAM)
        flags = f"-DCMAKE_C_FLAGS={os.environ['TICKWOOD_C_FLAGS']}"
        output_of("cmake", "-S", source, "-B", source, f"-DCMAKE_PREFIX_PATH={self.prefix}", flags)
        output_of("cmake", "--build", source)
        self.assertEqual(output_of(source / "robot"), "robot 0.5\n")
