"""A cluster of cluster.sh's on free ports, and what its event logs say."""

import json
import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

ROOT = Path(__file__).parents[2]


def wait_for(condition, seconds=300):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.1)
    return found


def _free_ports():
    """Below those that the system hands out, one of which any program might get before the master has started."""
    for port in range(20_000 + os.getpid() % 5000 * 2, 32_000):
        with suppress(OSError):
            socket.create_server(("127.0.0.1", port)).close()
            yield port


def processes(leader):
    """The command lines of the live processes that descend from one that began a session."""
    listed = subprocess.run(["ps", "-A", "-o", "pid=,stat="], capture_output=True, text=True).stdout
    own = []
    for pid, state in map(str.split, listed.splitlines()):
        with suppress(OSError):
            own += [pid] * (os.getsid(int(pid)) == leader.pid and not state.startswith("Z"))
    command = ["ps", "-ww", "-o", "args=", "-p", ",".join(own)]
    return subprocess.run(command, capture_output=True, text=True).stdout.splitlines() if own else []


class Client(subprocess.Popen):
    """A command in a session of its own, like one typed in a terminal."""

    def __init__(self, command, log, environment):
        self.log = log
        with log.open("w") as file:
            super().__init__(
                [*map(str, command)],
                stdout=file,
                stderr=file,
                env=environment,
                start_new_session=True,
                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # background jobs ignore Ctrl-C
            )

    def until(self, condition):
        """Wait for something that this command should bring about."""

        def reached():
            ended = self.poll() is not None
            found = condition()
            assert found or not ended, self.log.read_text()
            return found

        return wait_for(reached, 600)

    def finish(self):
        """The exit code and all that it wrote."""
        return self.wait(600), self.log.read_text()


class Cluster:
    def __init__(self, folder, workers=4, **environment):
        self.folder, self.state, self.clients = folder, folder / "state", []
        port, ui_port = islice(_free_ports(), 2)
        self.url, self.page = f"spark://127.0.0.1:{port}", f"http://127.0.0.1:{ui_port}"
        # A session that an earlier test ran in this process has left its variables behind.
        self.environment = {name: value for name, value in os.environ.items() if "SPARK" not in name} | {
            "EYEWALL_CLUSTER": str(self.state),
            "EYEWALL_WORKERS": str(workers),
            "EYEWALL_MASTER_PORT": str(port),
            "EYEWALL_UI_PORT": str(ui_port),
            "EYEWALL_PYTHON": sys.executable,
            **environment,
        }

    def __enter__(self):
        self.nodes = self.run(ROOT / "cluster.sh", "start")
        code, output = self.nodes.finish()
        assert code == 0, output
        return self

    def __exit__(self, *_):
        for client in self.clients:
            if client.poll() is None:
                os.killpg(client.pid, 9)
        assert self.run(ROOT / "cluster.sh", "stop").finish() == (0, "")

    def run(self, *command, **environment):
        log = self.folder / f"client-{len(self.clients)}.log"
        self.clients.append(Client(command, log, self.environment | environment))
        return self.clients[-1]

    def submit(self, *arguments, **environment):
        """The client, with the folder of its event log as `events`."""
        events = self.folder / f"events-{len(self.clients)}"
        events.mkdir()
        logging = "enabled=true", f"dir={events}", "compress=false", "rolling.enabled=false"
        options = [part for setting in logging for part in ("--conf", f"spark.eventLog.{setting}")]
        client = self.run(ROOT / "cluster.sh", "submit", *options, *arguments, **environment)
        client.events = events
        return client


@dataclass
class Round:
    """One call of the pool: the function that it mapped, and the end of each attempt at a task."""

    function: str
    start: float
    end: float | None = None
    tasks: list[dict] = field(default_factory=list)

    @property
    def executors(self):
        return {task["Task Info"]["Executor ID"] for task in self.tasks if not task["Task Info"]["Failed"]}


def rounds(events):
    """What the event log in this folder holds so far."""
    by_job, by_stage = {}, {}
    for line in (line for log in events.glob("app-*") for line in log.read_text().split("\n")[:-1]):
        event = json.loads(line)
        if event["Event"] == "SparkListenerJobStart":
            found = Round(event["Properties"]["spark.job.description"], event["Submission Time"] / 1000)
            by_job[event["Job ID"]] = found
            by_stage |= dict.fromkeys(event["Stage IDs"], found)
        elif event["Event"] == "SparkListenerJobEnd":
            by_job[event["Job ID"]].end = event["Completion Time"] / 1000
        elif event["Event"] == "SparkListenerTaskEnd":
            by_stage[event["Stage ID"]].tasks.append(event)
    return list(by_job.values())
