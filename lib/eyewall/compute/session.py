"""Starting and stopping Spark."""

import os
import shutil
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pyspark import SparkConf, SparkContext

import eyewall
from eyewall.errors import InputError
from eyewall.settings.base import SUBMITTED_MASTER

_DEFAULTS = {
    "spark.app.name": "eyewall",
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
    "spark.log.level": "ERROR",
    "spark.executor.cores": "1",
    "spark.executor.memory": "1g",
    "spark.driver.maxResultSize": "0",
    "spark.locality.wait": "0",
    "spark.executorEnv.OPENBLAS_NUM_THREADS": "1",
    "spark.executorEnv.NUMBA_NUM_THREADS": "1",
}
_LOCAL_DEFAULTS = {
    "spark.authenticate": "true",
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
}


@contextmanager
def spark_context(master: str) -> Iterator[SparkContext]:
    """A context whose executors can import eyewall. What was given to spark-submit wins over our defaults."""
    if master != SUBMITTED_MASTER:
        if not shutil.which(Path(os.environ["JAVA_HOME"], "bin", "java") if os.environ.get("JAVA_HOME") else "java"):
            raise InputError("Spark needs Java 17 or later: install openjdk-17-jre-headless, or leave out --master")
        if master.startswith("local"):
            os.environ.setdefault("SPARK_LOCAL_IP", "127.0.0.1")
    os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
    with tempfile.TemporaryDirectory(prefix="eyewall-") as scratch, SparkContext(conf=_configure(master)) as context:
        if not context.master.startswith("local"):
            context.addPyFile(str(_zip_package(Path(scratch))))
        yield context


def _configure(master: str) -> SparkConf:
    if master == SUBMITTED_MASTER:
        SparkContext._ensure_initialized()  # SparkConf sees spark-submit's settings only once the gateway is up
        conf = SparkConf()
    else:
        conf = SparkConf().setMaster(master)
    defaults = _DEFAULTS | (_LOCAL_DEFAULTS if conf.get("spark.master", "local").startswith("local") else {})
    if secret := os.environ.get("EYEWALL_SECRET"):
        defaults |= {"spark.authenticate": "true", "spark.authenticate.secret": secret}
    for key, value in defaults.items():
        conf.setIfMissing(key, value)
    return conf


def _zip_package(folder: Path) -> Path:
    package, archive = Path(eyewall.__file__).parent, folder / "eyewall.zip"
    with zipfile.ZipFile(archive, "w", strict_timestamps=False) as zipped:
        for source in sorted(package.rglob("*.py")):
            zipped.write(source, source.relative_to(package.parent))
    return archive
