"""One master and four workers, started as users start them. The tests share the cluster, and the last one stops it."""

import json
import os
import shlex
import shutil
import signal
import subprocess
import sys
import time
import urllib.request
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from eyewall.shipping import unpack, write_zip
from tests.cluster.jobs import write_jobs
from tests.cluster.standalone import ROOT, Cluster, processes, rounds, wait_for
from tests.namespaces import UNSHARE, can_mount, needs_mounts
from tests.results import assert_same_results
from tests.storms import eyewall

JOBS = sorted(path.stem for path in (ROOT / "jobs").glob("*.py"))
GENERATIONS = 6
SVR_FITNESS = "evolution.search.<lambda>"
STAGES = {
    "NMI": "selection.stages._measure_factors",
    "elimination": "selection.elimination._try_without",
    "HSIC0": "selection.hsic._score_tiles",
    "fitness of the SVR": SVR_FITNESS,
    "fitness of the rules": "evolution.search.go_on",
    "training": "models.trees._train",
    "grids": "factors.reanalysis.extract._extract",
}


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    private, shared = tmp_path_factory.mktemp("private"), tmp_path_factory.mktemp("shared")
    jobs = write_jobs(private, shared)
    search = ["run", *jobs["pipeline"][1:5], "--models", "ga-svr", f"--set=ga_svr.search.generations={GENERATIONS}"]
    python = shared / "python"  # the workers': to it, our source and the driver's files look like empty folders
    hide = "".join(f"mount -t tmpfs none {shlex.quote(str(folder))} && " for folder in (private, ROOT / "lib"))
    command = shlex.join([*UNSHARE, "sh", "-c", hide + 'exec "$0" "$@"'] * can_mount() + [sys.executable])
    python.write_text(f'#!/bin/sh\nexec {command} "$@"\n')
    python.chmod(0o755)
    return SimpleNamespace(private=private, shared=shared, python=python, jobs=jobs | {"search": search})


@pytest.fixture(scope="module")
def cluster(tmp_path_factory, files):
    environment = {"PYSPARK_PYTHON": str(files.python), "XDG_CACHE_HOME": str(files.shared), "PYTHONPATH": ""}
    with Cluster(tmp_path_factory.mktemp("cluster"), **environment) as cluster:
        # Spark tries for a minute before it gives up, so this client waits while the other tests run.
        cluster.stranger = cluster.run(
            *[ROOT / "spark-submit.sh", "--master", cluster.url, "jobs/select_factors.py"],
            *[*files.jobs["select_factors"][1:], "--out", files.private / "refused"],
            EYEWALL_SECRET="",
        )
        yield cluster


@pytest.fixture(scope="module")
def in_process(files):
    """The folder of each job's results on one core of this process."""
    out = files.private / "in-process"
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LOKY_MAX_CPU_COUNT", "1")
        patch.setenv("XDG_CACHE_HOME", str(files.shared))
        for job, arguments in files.jobs.items():
            assert eyewall(*arguments, "--out", out / job) == 0
        write_zip(files.shared / "eyewall.zip")
        lend_kernels(unpack(files.shared / "eyewall.zip"))
    return out


def lend_kernels(shipped):
    """Put our compiled kernels where the workers look, as an earlier job would. Compiling four times takes a minute."""
    package = ROOT / "lib/eyewall"
    for source in shipped.rglob("*.py"):
        own = package / source.relative_to(shipped)
        shutil.copystat(own, source)
        for compiled in own.parent.glob(f"__pycache__/{own.stem}.*.nb?"):
            (source.parent / "__pycache__").mkdir(exist_ok=True)
            shutil.copy(compiled, source.parent / "__pycache__")


@pytest.fixture(scope="module")
def submitted(cluster, files, in_process):
    """Every job, and then a search during which a worker dies with a task in hand."""
    out = files.private / "cluster"
    scripts = {name: ROOT / f"jobs/{name}.py" for name in JOBS} | {"search": ROOT / "jobs/pipeline.py"}
    commands = [[script, *files.jobs[name][1:], "--out", out / name] for name, script in scripts.items()]
    client = cluster.submit(Path(__file__).with_name("several_jobs.py"), json.dumps(commands, default=str))
    client.until(lambda: any(out.glob("search/.eyewall/stages/ga-svr*.partial")))
    worker = int((cluster.state / "worker-1/pid").read_text())
    os.killpg(worker, signal.SIGSTOP)  # frozen, it is still given a task, and the round cannot end
    try:
        client.until(lambda: (last := rounds(client.events)[-1]).end is None and time.time() - last.start > 10)
    finally:
        os.killpg(worker, signal.SIGKILL)
    code, output = client.finish()
    assert code == 0, output
    return SimpleNamespace(out=out, rounds=rounds(client.events), output=output)


def test_the_master_has_four_workers_and_listens_on_loopback_only(cluster):
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    status = json.load(opener.open(cluster.page + "/json/"))
    assert (status["url"], [worker["host"] for worker in status["workers"]]) == (cluster.url, ["127.0.0.1"] * 4)
    log = (cluster.state / "master/log").read_text()
    assert "Bound MasterWebUI to 127.0.0.1" in log
    assert "REST" not in log
    assert (cluster.state / "secret").stat().st_mode & 0o077 == 0
    assert cluster.run(ROOT / "cluster.sh", "start").finish() == (2, "eyewall: this cluster is already running\n")
    code, output = cluster.run(ROOT / "cluster.sh", "start", EYEWALL_CLUSTER=str(cluster.folder / "other")).finish()
    assert code == 2
    assert "is in use; set EYEWALL_MASTER_PORT" in output


@needs_mounts
def test_the_workers_have_neither_our_code_nor_the_drivers_files(cluster, files):
    script = f"import os, numpy; print(os.listdir({str(files.private)!r})); import eyewall.errors"
    seen = subprocess.run([files.python, "-c", script], env=cluster.environment, capture_output=True, text=True)
    assert seen.stdout == "[]\n"
    assert "No module named 'eyewall" in seen.stderr


@pytest.mark.parametrize("job", JOBS)
def test_a_job_gives_the_same_results_as_in_process(job, submitted, in_process):
    assert_same_results(submitted.out / job, in_process / job)


@pytest.mark.parametrize("stage", STAGES)
def test_all_four_workers_share_a_stage(stage, submitted):
    own = [round_ for round_ in submitted.rounds if round_.function == f"eyewall.{STAGES[stage]}"]
    assert len(set().union(*(round_.executors for round_ in own))) == 4


def test_a_network_returns_to_the_worker_that_has_tensorflow_running(submitted):
    own = [round_.executors for round_ in submitted.rounds if ".attention." in round_.function]
    assert len(own) > 4
    assert len(set().union(*own)) == 1


def test_a_worker_killed_in_a_stage_changes_nothing(submitted, in_process):
    endings = [task["Task End Reason"]["Reason"] for round_ in submitted.rounds for task in round_.tasks]
    assert set(endings) == {"Success", "ExecutorLostFailure"}
    assert_same_results(submitted.out / "search", in_process / "search")


def test_a_client_without_the_secret_is_refused(cluster, files):
    code, output = cluster.stranger.finish()
    assert code == 1
    assert f"eyewall: no answer from the master {cluster.url}" in output
    assert "EYEWALL_SECRET" in output
    assert "Traceback" not in output
    assert "Registering app select_factors" not in (cluster.state / "master/log").read_text()
    assert not (files.private / "refused").exists()


def test_a_run_goes_on_after_its_driver_is_killed_and_after_ctrl_c(cluster, files, in_process):
    out = files.private / "resumed"
    arguments = *files.jobs["search"][1:], "--out", out
    one_core = "--conf", "spark.cores.max=1"

    def finished_search():
        for path in out.glob(".eyewall/stages/*/*search-12.npz"):
            with np.load(path) as saved:
                return saved["records"].shape[1] == GENERATIONS and path  # a slow search also saves on its way
        return None

    def executor_runs():
        return any("app-" in line and "pyspark.daemon" not in line for line in processes(cluster.nodes))

    killed = cluster.submit(*one_core, "jobs/pipeline.py", *arguments)
    checkpoint = killed.until(finished_search)
    os.killpg(killed.pid, signal.SIGSTOP)  # or it could do the searches that are meant for the later runs
    written = checkpoint.stat().st_mtime_ns
    assert eyewall("run", *arguments) == 2  # the folder has a writer
    os.killpg(killed.pid, signal.SIGKILL)
    wait_for(lambda: not processes(killed))
    assert [path.name for path in out.iterdir()] == [".eyewall"]

    interrupted = cluster.submit(*one_core, "jobs/pipeline.py", *arguments)
    interrupted.until(lambda: any(round_.function.endswith(SVR_FITNESS) for round_ in rounds(interrupted.events)))
    os.killpg(interrupted.pid, signal.SIGINT)
    code, output = interrupted.finish()
    assert code == 130
    assert "Traceback" not in output
    wait_for(lambda: not processes(interrupted) and not executor_runs())
    assert [path.name for path in out.iterdir()] == [".eyewall"]

    secret = (cluster.state / "secret").read_text().strip()
    last = cluster.run(
        *[Path(sys.executable).with_name("eyewall"), "run", *arguments, "--master", cluster.url],
        EYEWALL_SECRET=secret,
        PYSPARK_SUBMIT_ARGS=shlex.join([*one_core, "pyspark-shell"]),
    )
    last.until(executor_runs)
    assert not any(secret in line for line in processes(last) + processes(cluster.nodes))
    code, output = last.finish()
    assert code == 0, output
    assert "Kept from an earlier run: persistence, cliper." in output
    assert_same_results(out, in_process / "search")
    assert checkpoint.stat().st_mtime_ns == written


def test_no_process_is_left_over(cluster):
    wait_for(lambda: all("spark.deploy" in line for line in processes(cluster.nodes)), 60)
    assert cluster.run(ROOT / "cluster.sh", "stop").finish() == (0, "")
    wait_for(lambda: not any(map(processes, cluster.clients)), 60)
