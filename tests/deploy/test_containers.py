"""No container engine is needed: Compose reads its file, and the commands of both files run on this machine."""

import json
import os
import re
import shutil
import subprocess
import sys
import tomllib
from contextlib import ExitStack
from pathlib import Path

import httpx
import pytest

from tests.support.postgres import free_port
from tests.support.timing import eventually

ROOT = Path(__file__).parents[2]
STEPS = [line.split(" ", 1) for line in (ROOT / "Dockerfile").read_text().splitlines() if line[:1].isupper()]


def steps(instruction):
    return [rest for each, rest in STEPS if each == instruction]


@pytest.fixture
def services(tmp_path):
    """As Compose understands them, after the manual's own lines have made `.env`."""
    installing = subprocess.run([ROOT / "scripts/install-compose"], capture_output=True, text=True)
    if installing.returncode:
        pytest.skip(f"Docker Compose cannot be installed: {installing.stderr[-300:]}")
    shutil.copy(ROOT / "compose.yaml", tmp_path)
    (makes_env,) = re.findall(r"^for name in .*> \.env$", (ROOT / "docs/deploy.md").read_text(), re.MULTILINE)
    subprocess.run(makes_env, shell=True, cwd=tmp_path, check=True)
    config = subprocess.check_output([installing.stdout.strip(), "config", "--format", "json"], cwd=tmp_path)
    return json.loads(config)["services"]


@pytest.fixture
def image(tmp_path):
    """The environment in which `keepsay` is what the Dockerfile installs. Its dependencies are those of the tests."""
    build, installed = tmp_path / "build", tmp_path / "installed"
    build.mkdir()
    admitted = [line[1:] for line in (ROOT / ".dockerignore").read_text().split() if line.startswith("!")]
    for name in (name for step in steps("COPY") for name in step.split()[:-1]):
        assert name in admitted
        (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, build / name)
    path = os.pathsep.join(map(str, (installed / "bin", Path(sys.executable).parent, os.environ["PATH"])))
    environment = os.environ | {"PATH": path, "PYTHONPATH": str(installed)}
    for command in steps("RUN"):
        if not command.startswith("useradd"):
            only_ours = f" --no-deps --target {installed}" if command.startswith("pip") else ""
            subprocess.run(command + only_ours, shell=True, cwd=build, env=environment, check=True)
    (extras,) = re.findall(r"\.\[(.*)\]", " ".join(steps("RUN")))
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert set(extras.split(",")) <= project["optional-dependencies"].keys()
    return environment


def test_the_services_start_are_healthy_and_remember(postgres, services, image):
    store, port = postgres.new_database(), free_port()
    addresses = {"postgresql://keepsay@database:5432/keepsay": store, "8765": port, "5432": postgres.port}

    def here(word):
        return re.sub("|".join(addresses), lambda match: str(addresses[match[0]]), word).replace("0.0.0.0", "127.0.0.1")

    def is_healthy(name):
        kind, *command = services[name]["healthcheck"]["test"]
        path = {"PATH": f"{image['PATH']}{os.pathsep}{postgres.programs}"}
        return (
            kind == "CMD" and not subprocess.run(map(here, command), env=image | path, capture_output=True).returncode
        )

    assert (is_healthy("database"), is_healthy("server")) == (True, False)
    with ExitStack() as running:
        processes = []
        for service in (services["server"], services["worker"]):
            command = map(here, [*json.loads(steps("ENTRYPOINT")[0]), *service["command"]])
            settings = {name: here(value) if "//" in value else value for name, value in service["environment"].items()}
            processes.append(running.enter_context(subprocess.Popen(command, env=image | settings)))
            running.callback(processes[-1].terminate)
        assert eventually(lambda: is_healthy("server"))
        headers = {"Authorization": f"Bearer {settings['KEEPSAY_TOKEN']}", "Host": "server"}
        with httpx.Client(base_url=f"http://127.0.0.1:{port}", headers=headers, timeout=120) as http:
            http.post("/v1/add", json={"text": "I moved to Oslo."}).raise_for_status()
            assert eventually(lambda: not http.get("/v1/status").json()["pending"])
            assert "Oslo" in http.post("/v1/context", json={"query": "Where do I live?"}).json()["text"]
            assert "<html" in http.get("/").text
    assert [process.returncode for process in processes] == [0, 0]
