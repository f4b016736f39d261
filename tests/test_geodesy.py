import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyproj import Geod

from eyewall.geodesy import bearing_degrees, displace, displacement_km, distance_km, wrap_longitude

SPHERE = Geod(a=6_371_000, b=6_371_000)
latitudes, longitudes = st.floats(-80, 80), st.floats(-360, 360)


@given(latitudes, longitudes, st.floats(-180, 180), st.floats(0.01, 15_000))
def test_distance_and_bearing_are_pyprojs(lat, lon, bearing, km):
    end_lon, end_lat, _ = SPHERE.fwd(lon, lat, bearing, km * 1000)
    assert distance_km(lat, lon, end_lat, end_lon) == pytest.approx(km, abs=1e-6)
    assert wrap_longitude(bearing_degrees(lat, lon, end_lat, end_lon) - bearing) == pytest.approx(0, abs=1e-5)


@given(latitudes, longitudes, latitudes, longitudes)
def test_displacing_by_a_displacement_arrives(lat, lon, end_lat, end_lon):
    arrival = displace(lat, lon, *displacement_km(lat, lon, end_lat, end_lon))
    assert distance_km(*arrival, end_lat, end_lon) < 1e-6


@given(st.floats(-1e4, 1e4))
def test_wrapping_keeps_the_meridian(lon):
    wrapped = wrap_longitude(lon)
    assert -180 <= wrapped < 180
    assert np.exp(1j * np.radians(wrapped)) == pytest.approx(np.exp(1j * np.radians(lon)))
