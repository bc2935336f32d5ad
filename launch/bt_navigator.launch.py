"""Starts `tickwood serve` as Nav2's bt_navigator. The arguments are those of Nav2's own files."""

import atexit
import shlex
import tempfile
from pathlib import Path

import yaml
from launch.actions import DeclareLaunchArgument, ExecuteProcess, OpaqueFunction

from launch import LaunchDescription

ARGUMENTS = [
    ("params_file", None, "Nav2's parameter file"),
    ("namespace", "", "The robot's namespace"),
    ("use_sim_time", "false", "Whether to follow /clock"),
    ("use_respawn", "false", "Whether to start again after a crash"),
    ("log_level", "info", "The least that is logged"),
    ("tickwood", "tickwood", "The program, where it is not in PATH"),
    ("tickwood_options", "", "More options for serve, such as --nodes FILE"),
]
# Longer than the 5 s that a cancelled goal has to end, so that launch does not cut that short.
STOPPING_SECONDS = "10"


def is_true(text):
    return text.lower() in ("true", "1")


def under_namespace(path, namespace):
    """Nav2's files name their nodes without a namespace, so its launch files add one."""
    parameters = yaml.safe_load(Path(path).read_bytes())
    with tempfile.NamedTemporaryFile("w", suffix=".yaml", delete=False) as copy:
        yaml.safe_dump({namespace: parameters}, copy, sort_keys=False)
    atexit.register(Path(copy.name).unlink, missing_ok=True)
    return copy.name


def start_server(context):
    given = context.launch_configurations
    namespace = given["namespace"].strip("/")
    file = given["params_file"]
    command = [given["tickwood"], "serve", *shlex.split(given["tickwood_options"]), "--ros-args"]
    for remap in (
        "__node:=bt_navigator",
        f"__ns:=/{namespace}",
        "/tf:=tf",
        "/tf_static:=tf_static",
    ):
        command += ["-r", remap]
    command += ["--params-file", under_namespace(file, namespace) if namespace else file]
    command += ["-p", f"use_sim_time:={is_true(given['use_sim_time'])}"]
    command += ["--log-level", given["log_level"]]
    return [
        ExecuteProcess(
            cmd=command,
            name="bt_navigator",
            output="screen",
            respawn=is_true(given["use_respawn"]),
            respawn_delay=2.0,
            sigterm_timeout=STOPPING_SECONDS,
        )
    ]


def generate_launch_description():
    declared = [
        DeclareLaunchArgument(name, default_value=default, description=description)
        for name, default, description in ARGUMENTS
    ]
    return LaunchDescription([*declared, OpaqueFunction(function=start_server)])
