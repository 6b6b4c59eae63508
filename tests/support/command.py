"""Two ways to run the `keepsay` command, which give the same kind of result."""

import logging
import os
import subprocess
import sys

from click.testing import CliRunner

from keepsay._adapters.cli import SafeLogHandler, cli


def in_a_process(arguments, input, env):
    command = [sys.executable, "-m", "keepsay", *arguments]
    return subprocess.run(command, input=input, env=os.environ | env, capture_output=True, encoding="utf-8")


def in_this_process(arguments, input, env):
    """It saves the second or more that a process takes to load Keepsay and its models."""
    logging.root.addHandler(handler := SafeLogHandler())
    try:
        done = CliRunner().invoke(cli, arguments, input, env, catch_exceptions=False, prog_name="keepsay")
    finally:
        logging.root.removeHandler(handler)
    return subprocess.CompletedProcess(arguments, done.exit_code, done.stdout, done.stderr)
