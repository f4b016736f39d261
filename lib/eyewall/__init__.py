"""Verified tropical-cyclone track and intensity forecasts from best tracks and reanalysis."""

__version__ = "0.1.0"
