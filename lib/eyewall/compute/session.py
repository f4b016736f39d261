"""Starting and stopping Spark."""

import logging
import os
import re
import shutil
import signal
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from py4j.protocol import Py4JError
from pyspark import SparkConf, SparkContext
from pyspark.errors import PySparkException

from eyewall.errors import InputError
from eyewall.settings.base import SUBMITTED_MASTER
from eyewall.shipping import write_zip

_DEFAULTS = {
    "spark.app.name": "eyewall",
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
    "spark.executor.cores": "1",
    "spark.executor.memory": "1g",
    "spark.driver.maxResultSize": "0",
    "spark.locality.wait": "0",
    "spark.python.unix.domain.socket.enabled": "true",
    "spark.python.unix.domain.socket.dir": "/tmp",  # a socket's path may not be long
    "spark.executorEnv.OPENBLAS_NUM_THREADS": "1",
    "spark.executorEnv.NUMBA_NUM_THREADS": "1",
}
_LOOPBACK = re.compile(r"local|spark://(localhost|127\.[\d.]+):")
_EXECUTOR_SECONDS = 120
_NO_MASTER = "no answer from the master {}: check its address, and that EYEWALL_SECRET is the cluster's secret"


@contextmanager
def spark_context(master: str) -> Iterator[SparkContext]:
    """A context whose executors can import eyewall. What was given to spark-submit wins over our defaults."""
    if master != SUBMITTED_MASTER:
        _prepare_launch(master)
    os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
    logging.getLogger("py4j").disabled = logging.getLogger("py4j.clientserver").disabled = True
    conf, context, on_interrupt = _configure(master), None, signal.getsignal(signal.SIGINT)
    try:
        with tempfile.TemporaryDirectory(prefix="eyewall-") as scratch:
            context = SparkContext(conf=conf)
            if threading.current_thread() is threading.main_thread():
                signal.signal(signal.SIGINT, on_interrupt)  # pyspark's handler calls a JVM that Ctrl-C has also stopped
            if not _master_of(conf).startswith("local"):
                write_zip(Path(scratch, "eyewall.zip"))
                context.addPyFile(str(Path(scratch, "eyewall.zip")))
                _await_executors(context)
            yield context
    except (Py4JError, PySparkException, ConnectionError) as error:
        if isinstance(error.__context__, KeyboardInterrupt):
            raise KeyboardInterrupt from None
        unreachable = context is None and _master_of(conf).startswith("spark://")
        raise OSError(
            _NO_MASTER.format(_master_of(conf)) if unreachable else f"Spark failed: {_cause(error)}"
        ) from error
    finally:
        with suppress(Py4JError, OSError):
            if context:
                context.stop()


def _master_of(conf: SparkConf) -> str:
    return conf.get("spark.master", "local")


def _prepare_launch(master: str) -> None:
    """What spark-submit.sh does for a job."""
    if not shutil.which(Path(os.environ["JAVA_HOME"], "bin", "java") if os.environ.get("JAVA_HOME") else "java"):
        raise InputError("Spark needs Java 17 or later: install openjdk-17-jre-headless, or leave out --master")
    os.environ.setdefault("SPARK_CONF_DIR", str(Path(__file__).with_name("conf")))
    if _LOOPBACK.match(master):
        os.environ.setdefault("SPARK_LOCAL_IP", "127.0.0.1")


def _configure(master: str) -> SparkConf:
    if master == SUBMITTED_MASTER:
        SparkContext._ensure_initialized()  # SparkConf sees spark-submit's settings only once the gateway is up
        conf = SparkConf()
    else:
        conf = SparkConf().setMaster(master)
    defaults = dict(_DEFAULTS)
    if _LOOPBACK.match(_master_of(conf)):
        defaults |= {"spark.driver.host": "127.0.0.1", "spark.driver.bindAddress": "127.0.0.1"}
    if secret := os.environ.get("EYEWALL_SECRET"):
        defaults |= {"spark.authenticate": "true", "spark.authenticate.secret": secret}
    elif _master_of(conf).startswith("local"):
        defaults["spark.authenticate"] = "true"  # Spark makes up a secret
    for key, value in defaults.items():
        conf.setIfMissing(key, value)
    return conf


def _await_executors(context: SparkContext) -> None:
    """Work is cut up by the number of cores, so wait until executors have stopped arriving."""
    if context.getConf().get("spark.dynamicAllocation.enabled") == "true":
        return
    start = changed = time.monotonic()
    count = 0
    while not count or time.monotonic() - changed < 1.5:
        time.sleep(0.1)
        if context._jsc.sc().isStopped():
            raise OSError(_NO_MASTER.format(context.master))
        if (latest := context._jsc.sc().getExecutorIds().size()) != count:
            count, changed = latest, time.monotonic()
        if not count and time.monotonic() - start > _EXECUTOR_SECONDS:
            raise OSError(
                f"{context.master} gave no executor in {_EXECUTOR_SECONDS} s; no worker has a core and its memory free"
            )


def _cause(error: Exception) -> str:
    """The line that says what happened, out of a Java stack trace around a Python one."""
    text = "it stopped"
    with suppress(Py4JError, OSError):
        text = str(error)
    lines = re.findall(r"^(?:[\w.]+(?:Error|Exception)): .*", text, re.MULTILINE)
    python = [line for line in lines if not line.startswith(("org.", "java."))]
    return (python or re.findall(r"^: .*", text, re.MULTILINE) or lines or text.splitlines() or ["it stopped"])[
        -1
    ].lstrip(": ")[:400]
