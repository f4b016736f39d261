"""`eyewall rules` for spark-submit."""

from eyewall.cli.main import submit

submit("rules")
