"""Checks that the core installs without a compiler on macOS and Windows, by downloading the wheels for each.

It resolves twice: with constraints.txt on the older Python, and as `pip install .` does on the newer.
Nothing is run on those systems.
"""

import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

from packaging.requirements import Requirement

ROOT = Path(__file__).parents[1]
# A wheel's tag, then sys_platform, platform_system and platform_machine, and the Pythons that have all the wheels.
SYSTEMS = (
    ("macosx_14_0_arm64", "darwin", "Darwin", "arm64", ("3.11", "3.13")),
    ("macosx_13_0_x86_64", "darwin", "Darwin", "x86_64", ("3.11", "3.13")),
    ("win_amd64", "win32", "Windows", "AMD64", ("3.11", "3.13")),
    ("win_arm64", "win32", "Windows", "ARM64", ("3.12", "3.13")),
)


def applying(lines: list[str], environment: dict[str, str]) -> str:
    """pip reads markers for the machine that it runs on, whatever `--platform` says, so they are read here."""
    wanted = (Requirement(line) for line in lines if line.strip() and not line.startswith("#"))
    return "\n".join(
        str(each).partition(";")[0] for each in wanted if not each.marker or each.marker.evaluate(environment)
    )


def main() -> int:
    core = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    pins, failures = (ROOT / "constraints.txt").read_text().splitlines(), 0
    with tempfile.TemporaryDirectory() as folder:
        for tag, platform, system, machine, pythons in SYSTEMS:
            environment = {"sys_platform": platform, "platform_system": system, "platform_machine": machine}
            Path(folder, "core.txt").write_text(applying(core, environment))
            Path(folder, "pins.txt").write_text(applying(pins, environment))
            for python, pinned in zip(pythons, (["--constraint", "pins.txt"], []), strict=True):
                command = [sys.executable, "-m", "pip", "download", "--quiet", "--only-binary=:all:", "--platform", tag]
                command += ["--python-version", python, "--requirement", "core.txt", *pinned]
                done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
                failures += done.returncode != 0
                outcome = done.stderr[-2000:] if done.returncode else "ok"
                print(f"{tag}, Python {python}, {'pinned' if pinned else 'newest'}: {outcome}", flush=True)
    return failures


if __name__ == "__main__":
    sys.exit(main())
