import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyproj import Geod

from eyewall.factors.curvature import TIGHTEST_RADIUS_KM, curvature_per_km
from eyewall.factors.history import History
from eyewall.factors.land import FARTHEST_KM, _large_land, distance_to_land_km, is_land
from eyewall.factors.realtime import AsIfLive
from eyewall.factors.track import describe, track_factors
from eyewall.geodesy import EARTH_RADIUS_KM, KM_PER_DEGREE, distance_km, unit_vectors
from tests.storms import make_storms, one_storm

SPHERE = Geod(a=6_371_000, b=6_371_000)


def curvature(lat, lon):
    return curvature_per_km(History(one_storm(lat, lon)))[2:]


@pytest.mark.parametrize(("lat", "lon"), [(20, 140), (20, 180), (-15, -179.5), (0, 0)])
@pytest.mark.parametrize("left", [1, -1])
def test_a_circle_has_one_over_its_radius(lat, lon, left):
    lons, lats, _ = SPHERE.fwd([lon] * 9, [lat] * 9, -left * np.arange(0, 360, 40), [300_000] * 9)
    assert curvature(lats, lons) == pytest.approx([left / 300] * 7, rel=2e-3)


def test_straight_and_stalled_tracks_have_none():
    lons, lats = np.array(SPHERE.npts(176, 15, -172, 24, 6)).T
    assert curvature(lats, lons) == pytest.approx([0] * 4, abs=1e-9)
    assert (curvature([20] * 4, [130] * 4) == 0).all()
    assert curvature([20, 20.1, 20.1], [130, 130, 130.1]) == pytest.approx(-1 / TIGHTEST_RADIUS_KM)


@given(st.sets(st.integers(0, 40), min_size=2), st.sampled_from([6, 12, 24]))
def test_lags_go_by_time_and_stay_within_the_storm(steps, lag):
    hours = 3 * np.array(sorted(steps))
    storms = [
        one_storm(10 + hours / 10, 179 + hours / 20, base + hours, hours, name) for name, base in (("A", 0), ("B", 500))
    ]
    history = History(pd.concat(storms).sample(frac=1, random_state=0))
    present, past = np.tile(np.isin(hours - lag, hours), 2), history.before(lag)
    assert ((history.rows_at(-lag) >= 0) == present).all()
    known = ~np.isnan(past.wind)
    assert known[present].all()
    assert (history.now.wind - past.wind)[known] == pytest.approx(lag)


def test_motion_is_continuous_across_the_date_line():
    factors = track_factors(one_storm([0] * 6, [178, 179, -180, -179, 182, -177]))
    assert factors["motion_east"][1:].tolist() == pytest.approx([KM_PER_DEGREE / 6] * 5)


def test_a_southern_storm_has_the_factors_of_its_mirror_image():
    north = make_storms([2001], 1)[0]
    ours, mirrored = (
        track_factors(fixes).filter(regex="motion|curv|accel|abs_lat")
        for fixes in (north, north.assign(lat=-north["lat"]))
    )
    pd.testing.assert_frame_equal(ours, mirrored, atol=1e-6)


def test_factors_ignore_later_fixes_and_are_all_described():
    fixes = make_storms([2001], 1)[0].drop([4, 9, 10])
    whole = track_factors(fixes)
    for count in (1, 4, 5, 9):
        pd.testing.assert_frame_equal(track_factors(fixes[:count]), whole[:count])
    assert all(all(describe(name)) for name in whole.columns[2:])


def test_land():
    wuhan, philippine_sea, off_hualien = (30.6, 114.3), (15, 135), (24, 123)
    lat, lon = np.array([wuhan, philippine_sea, off_hualien]).T
    assert is_land(lat, lon).tolist() == [True, False, False]
    inland, far, near = distance_to_land_km(lat, lon)
    assert -700 < inland < -400
    assert 950 < far < 1150
    assert near == pytest.approx(distance_km(*off_hualien, 24.5, 121.87), abs=20)


def test_simulated_analyses_miss_by_17_km():
    history = History(make_storms()[0])
    live = AsIfLive(history, 0).now
    assert distance_km(live.lat, live.lon, history.now.lat, history.now.lon).mean() == pytest.approx(17, abs=1)


@given(st.floats(-90, 90), st.floats(-180, 360), st.sampled_from([0, 1, 30]))
def test_the_distance_to_land_is_the_least_to_any_point_of_the_coast(lat, lon, scatter):
    offsets = np.random.default_rng(0).uniform(-scatter, scatter, (2, 12))
    lat, lon = np.clip(lat + offsets[0], -90, 90), lon + offsets[1]
    nearest = EARTH_RADIUS_KM * np.arccos((unit_vectors(lat, lon) @ _large_land()[1]).max(axis=1).clip(max=1))
    assert np.abs(distance_to_land_km(lat, lon)) == pytest.approx(np.minimum(nearest, FARTHEST_KM), abs=1e-3)
