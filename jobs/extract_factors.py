"""`eyewall factors` for spark-submit."""

from eyewall.cli.main import submit

submit("factors")
