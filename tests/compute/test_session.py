import os
import subprocess
import sys

DYING_JVM = """
from eyewall.compute.launch import open_pool

try:
    with open_pool("local[1]") as pool:
        pool.map(max, 0, [1])
        jvm = pool.context._gateway.proc
        jvm.kill()
        jvm.wait()
        pool.map(max, 0, [1])
except OSError as error:
    print(error)
"""


def test_a_jvm_that_ends_first_as_on_ctrl_c_gives_one_line_and_no_traceback():
    environment = {name: value for name, value in os.environ.items() if "SPARK" not in name}
    ended = subprocess.run([sys.executable, "-c", DYING_JVM], env=environment, capture_output=True, text=True)
    assert ended.stdout.startswith("Spark failed: ")
    assert ended.stdout.count("\n") == 1
    assert "Traceback" not in ended.stderr
