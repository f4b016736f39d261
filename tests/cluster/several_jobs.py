"""For spark-submit: run several jobs on one set of executors, which take longer to start than the jobs to run."""

import json
import runpy
import sys

from eyewall.compute.session import spark_context
from eyewall.settings.base import SUBMITTED_MASTER

with spark_context(SUBMITTED_MASTER):
    for command in json.loads(sys.argv[1]):
        sys.argv = command
        try:
            runpy.run_path(sys.argv[0])
        except SystemExit as ending:
            if ending.code:
                raise
