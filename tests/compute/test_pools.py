"""Both pools, against plain loops."""

import os
import threading
import time
from contextlib import contextmanager

import numpy as np
import pytest

from eyewall.compute.launch import open_pool
from eyewall.compute.pool import Pool
from eyewall.compute.spark import SparkPool
from eyewall.errors import InputError
from eyewall.progress import Progress
from eyewall.versions import library_versions


@pytest.fixture(params=["one core", "threads", "spark"])
def pool(request):
    return request.getfixturevalue("spark") if request.param == "spark" else Pool(1 + (request.param == "threads"))


@pytest.mark.parametrize("count", [0, 1, 70])
def test_results_come_in_the_order_of_the_items(pool, count):
    assert pool.map(lambda base, item: base + item, 100, range(count)) == [*range(100, 100 + count)]


def test_a_shared_value_serves_several_rounds(pool):
    with pool.share(np.arange(12).reshape(3, 4)) as shared:
        assert pool.map_shared(lambda rows, row: rows[row].sum(), shared, [2, 0]) == [38, 6]
        assert pool.map_shared(lambda rows, row: rows[row].max(), shared, [1]) == [7]


def test_a_tasks_complaint_about_input_reaches_the_user_as_it_is(pool):
    def read(_, line):
        raise InputError("no wind", "a.csv", line)

    with pytest.raises(InputError, match=r"^a\.csv:4: no wind$"):
        pool.map(read, None, [4, 5])


def test_a_task_gets_one_core(pool):
    def threads(*_):
        from threadpoolctl import threadpool_info

        return max(library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas")

    assert pool.map(threads, None, range(3)) == [1, 1, 1]


@pytest.mark.parametrize(("count", "workers"), [(0, 3), (2, 3), (10, 3), (1000, 24)])
def test_split_covers_everything_once_in_even_runs(count, workers):
    runs = Pool(workers).split(count)
    assert [item for run in runs for item in run] == [*range(count)]
    assert len(runs) == min(count, workers)
    assert {len(run) for run in runs} <= {count // workers, count // workers + 1}


def test_isolated_tasks_leave_this_process():
    assert os.getpid() not in Pool(2).map(lambda *_: os.getpid(), None, range(2), isolated=True)


def test_spark_shows_progress_while_tasks_run(spark, tmp_path):
    class Watcher(Progress):
        @contextmanager
        def track(self, label, total):
            yield lambda steps: steps and (tmp_path / f"{label} of {total}").touch()

    def wait_until_seen(signal, item):
        deadline = time.monotonic() + 60
        while item and not signal.exists() and time.monotonic() < deadline:
            time.sleep(0.05)
        return signal.exists()

    before = threading.active_count()
    assert SparkPool(spark.context, Watcher()).map(wait_until_seen, tmp_path / "work of 2", [0, 1], "work")[1]
    assert threading.active_count() <= before


def test_a_path_that_workers_cannot_reach_is_named(spark, tmp_path):
    with pytest.raises(InputError, match=r"air\.nc: .* workers need this path shared"):
        spark.map(lambda path, _: path.read_bytes(), tmp_path / "air.nc", [0])


def test_other_versions_are_refused_before_any_work_and_later_too(spark, monkeypatch):
    monkeypatch.setattr("eyewall.compute.spark.library_versions", lambda: library_versions() | {"numpy": "1.0"})
    cause = f"has numpy {np.__version__} and the driver 1.0"
    with pytest.raises(InputError, match=cause), open_pool(spark.context.master):
        pass
    with pytest.raises(InputError, match=cause):
        spark.map(max, 0, [1])


def test_a_fault_in_a_task_is_one_line_and_leaves_a_running_spark_to_its_owner(spark):
    with (
        pytest.raises(OSError, match=r"^Spark failed: ZeroDivisionError: division by zero$"),
        open_pool(spark.context.master) as pool,
    ):
        pool.map(lambda one, zero: one / zero, 1, [0])
    assert spark.map(max, 0, [1]) == [1]
    with pytest.raises(InputError, match=r"already runs Spark on local\[3\]"), open_pool("local[1]"):
        pass


def test_local_spark_is_closed_to_others(spark):
    conf = spark.context.getConf()
    assert (conf.get("spark.authenticate"), conf.get("spark.driver.bindAddress")) == ("true", "127.0.0.1")
    assert spark.context.uiWebUrl is None
