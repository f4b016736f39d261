"""`eyewall buoy` for spark-submit."""

from eyewall.cli.main import submit

submit("buoy")
