"""Private mounts, with which a test can have a small disk or hide a folder."""

import shutil
import subprocess
import tempfile
from functools import cache

import pytest

UNSHARE = ["unshare", "--map-root-user", "--mount"]


@cache
def can_mount():
    with tempfile.TemporaryDirectory() as folder:
        command = [*UNSHARE, "mount", "-t", "tmpfs", "none", folder]
        return bool(shutil.which("unshare")) and subprocess.run(command, capture_output=True).returncode == 0


needs_mounts = pytest.mark.skipif(not can_mount(), reason="this system allows no private mounts")
