"""Starting and stopping Spark."""

import logging
import os
import re
import shutil
import signal
import sys
import threading
import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path

from py4j.protocol import Py4JError, Py4JJavaError
from pyspark import SparkConf, SparkContext
from pyspark.errors import PySparkException

from eyewall.errors import InputError
from eyewall.settings.base import SUBMITTED_MASTER
from eyewall.shipping import write_zip

_DEFAULTS = {
    "spark.ui.enabled": "false",
    "spark.broadcast.compress": "false",  # floating-point numbers hardly shrink
    "spark.executor.cores": "1",
    "spark.executor.memory": "1g",
    "spark.executor.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",  # as in conf/spark-defaults.conf
    "spark.driver.maxResultSize": "0",
    "spark.locality.wait": "0",
    "spark.python.unix.domain.socket.enabled": "true",
    "spark.python.unix.domain.socket.dir": "/tmp",  # a socket's path may not be long
    "spark.executorEnv.OPENBLAS_NUM_THREADS": "1",
    "spark.executorEnv.NUMBA_NUM_THREADS": "1",
}
_LOOPBACK = re.compile(r"local|spark://(localhost|127\.[\d.]+):")
_ZIP = "eyewall.zip"
_EXECUTOR_SECONDS = 120
_NO_MASTER = "no answer from the master {}: check its address, and that EYEWALL_SECRET is the cluster's secret"


@contextmanager
def spark_context(master: str) -> Iterator[SparkContext]:
    """A context whose executors can import eyewall. One that this process already runs is used, and left running."""
    running = SparkContext._active_spark_context
    if running and master not in (running.master, SUBMITTED_MASTER):
        raise InputError(f"this process already runs Spark on {running.master}; name that master, or stop it first")
    try:
        with nullcontext(running) if running else _new_context(master) as context:
            if running:
                _ship_code(context)
            yield context
    except (Py4JError, PySparkException, ConnectionError) as error:
        if isinstance(error.__context__, KeyboardInterrupt):
            raise KeyboardInterrupt from None
        raise OSError(f"Spark failed: {_cause(error)}") from error


@contextmanager
def _new_context(master: str) -> Iterator[SparkContext]:
    os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
    warnings.filterwarnings("ignore", "PySpark does not yet fully support pandas")  # in DataFrames; we use RDDs alone
    logging.getLogger("py4j").disabled = logging.getLogger("py4j.clientserver").disabled = True
    logging.getLogger().addFilter(_is_not_py4j)  # it also logs Ctrl-C straight to the root, with a traceback
    conf, on_interrupt = _configure(master), signal.getsignal(signal.SIGINT)
    url, context = conf.get("spark.master", ""), None
    try:
        try:
            context = SparkContext(conf=conf)
            # We have no accumulators, and their server prints a traceback if the JVM hangs up first, as on Ctrl-C.
            context._accumulatorServer.handle_error = lambda *_: None  # type: ignore[method-assign]
            if threading.current_thread() is threading.main_thread():
                signal.signal(signal.SIGINT, on_interrupt)  # pyspark's handler calls a JVM that Ctrl-C has stopped
            _ship_code(context)
        except Py4JJavaError as error:
            # When the master stays silent, Spark stops itself on another thread, and whichever call comes next fails.
            if url.startswith("spark://") and re.search("stopped|NullPointerException", str(error)):
                raise OSError(_NO_MASTER.format(url)) from error
            raise
        yield context
    finally:
        with suppress(Py4JError, OSError), warnings.catch_warnings(action="ignore"):
            if context:
                context.stop()


def _ship_code(context: SparkContext) -> None:
    if not str(context.master).startswith("local") and _ZIP not in (context._python_includes or []):
        write_zip(archive := Path(context._temp_dir, _ZIP))
        context.addPyFile(str(archive))
        _await_executors(context)


def _is_not_py4j(record: logging.LogRecord) -> bool:
    return record.module != "java_gateway"


def _configure(master: str) -> SparkConf:
    """Our defaults under the user's settings. They reach a running JVM, so the secret is on no command line."""
    if master == SUBMITTED_MASTER:
        SparkContext._ensure_initialized()
        conf = SparkConf()
    else:
        _launch_jvm(master)
        conf = SparkConf().setMaster(master)
    master, defaults = conf.get("spark.master", "local"), dict(_DEFAULTS)
    if _LOOPBACK.match(master):
        defaults |= {"spark.driver.host": "127.0.0.1", "spark.driver.bindAddress": "127.0.0.1"}
    if secret := os.environ.get("EYEWALL_SECRET"):
        defaults |= {"spark.authenticate": "true", "spark.authenticate.secret": secret}
    elif master.startswith("local"):
        defaults["spark.authenticate"] = "true"  # Spark makes up a secret
    if conf.get("spark.app.name") == "pyspark-shell":
        conf.setAppName("eyewall")
    for key, value in defaults.items():
        conf.setIfMissing(key, value)
    return conf


def _launch_jvm(master: str) -> None:
    """What spark-submit.sh does for a job."""
    if not shutil.which(Path(os.environ["JAVA_HOME"], "bin", "java") if os.environ.get("JAVA_HOME") else "java"):
        raise InputError("Spark needs Java 17 or later: install openjdk-17-jre-headless, or leave out --master")
    os.environ.setdefault("SPARK_CONF_DIR", str(Path(__file__).with_name("conf")))
    if _LOOPBACK.match(master):
        os.environ.setdefault("SPARK_LOCAL_IP", "127.0.0.1")
    SparkContext._ensure_initialized(conf=SparkConf().setMaster(master).set("spark.ui.showConsoleProgress", "false"))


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
    causes = python or re.findall(r"^: .*", text, re.MULTILINE) or lines or text.splitlines() or ["it stopped"]
    return causes[-1].lstrip(": ")[:400]
