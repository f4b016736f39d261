"""`eyewall run` for spark-submit."""

from eyewall.cli.main import submit

submit("run")
