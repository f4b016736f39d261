"""`eyewall compare` for spark-submit."""

from eyewall.cli.main import submit

submit("compare")
