"""Gridded analyses: what NetCDF and GRIB files hold, and windows cut from them."""
