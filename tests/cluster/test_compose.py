"""docker/compose.yaml as Compose itself reads it. No engine is needed, and no image is built."""

import json
import os
import re
import shutil
import subprocess

import pytest

from tests.cluster.standalone import ROOT

WORKERS = [f"worker-{number}" for number in range(1, 5)]


@pytest.fixture(scope="module")
def services():
    compose = ["docker-compose"] if shutil.which("docker-compose") else ["docker", "compose"]
    if not shutil.which(compose[0]) or subprocess.run([*compose, "version"], capture_output=True).returncode:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("Docker Compose is absent")
    command = [*compose, "--file", ROOT / "docker/compose.yaml", "--profile", "submit", "config", "--format", "json"]
    return json.loads(subprocess.check_output(command))["services"]


def test_one_image_serves_a_master_four_workers_and_a_client(services):
    assert set(services) == {"secret", "master", "submit", *WORKERS}
    assert len({service["image"] for service in services.values()}) == 1
    for name in ["master", *WORKERS]:
        assert services[name]["command"] == [name.partition("-")[0]]
        assert services[name]["healthcheck"]["test"][-1] == "healthy"
    waits = {name: need["condition"] for name, need in services["submit"]["depends_on"].items()}
    assert waits == dict.fromkeys(WORKERS, "service_healthy")


def test_all_nodes_share_the_data_and_can_only_read_the_secret(services):
    for name in ["master", "submit", *WORKERS]:
        mounts = {volume["target"]: volume.get("read_only", False) for volume in services[name]["volumes"]}
        assert mounts == {"/data": False, "/run/eyewall": True}


def test_only_the_masters_page_is_published_and_on_loopback(services):
    ports = [(name, port["host_ip"], port["target"]) for name in services for port in services[name].get("ports", [])]
    assert ports == [("master", "127.0.0.1", 8080)]


def test_the_image_copies_files_that_the_build_can_see_and_does_not_run_as_root():
    recipe = (ROOT / "docker/Dockerfile").read_text()
    copied = {source for line in re.findall(r"^COPY (.*) \S+$", recipe, re.MULTILINE) for source in line.split()}
    assert copied == set(re.findall(r"^!(.*)", (ROOT / ".dockerignore").read_text(), re.MULTILINE))
    assert all((ROOT / source).exists() for source in copied)
    assert re.findall(r"^USER (.*)", recipe, re.MULTILINE) == ["eyewall"]
