"""Verified tropical-cyclone track and intensity forecasts from best tracks and reanalysis."""

from pathlib import Path

__version__ = "0.1.0"

if Path(__file__).parents[1].is_file():  # imported from the zip that Spark ships
    from eyewall.shipping import unpack

    __path__ = [str(unpack(Path(__file__).parents[1]))]
