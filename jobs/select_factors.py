"""`eyewall select` for spark-submit."""

from eyewall.cli.main import submit

submit("select")
