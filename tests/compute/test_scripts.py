"""What the ways onto Spark say before Spark starts."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
SUBMIT = ROOT / "spark-submit.sh"
NO_JAVA = {"JAVA_HOME": "nowhere"}


@pytest.mark.parametrize(
    ("command", "environment", "cause"),
    [
        ([SUBMIT], {}, "name a job: jobs/compare_selectors.py"),
        ([SUBMIT, "--master", "local", "jobs/pipline.py"], {}, "name a job"),
        ([SUBMIT, "jobs/pipeline.py"], NO_JAVA, "needs Java 17"),
        ([ROOT / "cluster.sh", "submit", "jobs/pipeline.py"], {"EYEWALL_CLUSTER": "none"}, "start the cluster first"),
        ([sys.executable, ROOT / "jobs/pipeline.py", "--master", "local"], {}, "give --master to spark-submit"),
        (
            [Path(sys.executable).with_name("eyewall"), "select", "a.csv", "--target", "y", "--master", "local"],
            NO_JAVA,
            "or leave out --master",
        ),
    ],
)
def test_a_mistake_is_named_and_leaves_nothing(tmp_path, command, environment, cause):
    (tmp_path / "a.csv").write_text("x,y\n" + "".join(f"{row % 7},{row}\n" for row in range(50)))
    done = subprocess.run(command, cwd=tmp_path, env=os.environ | environment, capture_output=True, text=True)
    assert done.returncode == 2
    assert cause in done.stderr
    assert [path.name for path in tmp_path.rglob("*") if path.is_file()] == ["a.csv"]
