"""On fields with closed forms, in both hemispheres, across the date line and at 0 degrees."""

import numpy as np
import pytest
from pyproj import Geod
from scipy.integrate import quad

from tests.gridded import analyses, extract, fixes_at, save

R = 6371e3
SPHERE = Geod(a=R, f=0)
PLACES = [(18.3, 131.1), (21.1, 179.4), (-14.6, -179.9), (12.2, 0.0), (-24.0, -0.8), (0.0, 60.0), (15.0, 150.0)]
anywhere = pytest.mark.parametrize("place", PLACES, ids=str)


@pytest.fixture
def factors(tmp_path):
    def of(formulas, place, spacing=2.5, **options):
        lat, lon = np.round(place)
        box = {} if spacing > 1 else {"lat": (lat + 10, lat - 10), "lon": (lon - 11, lon + 11)}
        path = save(analyses(formulas, spacing=spacing, **box, **options), tmp_path / f"{spacing}.nc")
        return extract([path], fixes_at((0, *place))).table.iloc[0]

    return of


def polar(at, place):
    """Metres from a place, and the direction away from it as east + i north."""
    lat, lon = (axis.astype(float) for axis in np.broadcast_arrays(at.lat, at.lon))
    towards, _, metres = SPHERE.inv(lon, lat, np.full(lon.shape, place[1]), np.full(lon.shape, place[0]))
    return np.maximum(metres, 1e-3), -1j * np.exp(-1j * np.radians(towards))


def winds(flow):
    return {"uwnd": lambda at: flow(at).real, "vwnd": lambda at: flow(at).imag}


@anywhere
def test_uniform_flow(factors, place):
    found = factors(winds(lambda at: np.array(-6 + 3j)), place)
    assert found.filter(regex=r"^u_|^steering.*_u$").to_numpy() == pytest.approx(-6, abs=1e-5)
    assert found.filter(regex=r"^v_|^steering.*_v$").to_numpy() == pytest.approx(3, abs=1e-5)
    assert found.filter(like="shear").to_numpy() == pytest.approx(0, abs=1e-5)
    assert found.steering_deep_speed == pytest.approx(45**0.5)
    assert found.steering_deep_poleward == pytest.approx(-3 if place[0] < 0 else 3)
    # On a sphere even a uniform flow turns and converges.
    metric = np.tan(np.radians(place[0])) / R
    assert found.vorticity_850_inner == pytest.approx(-6 * metric, rel=2e-3, abs=1e-12)
    assert found.divergence_850_inner == pytest.approx(-3 * metric, rel=2e-3, abs=1e-12)


@anywhere
def test_solid_rotation_and_outflow(factors, place):
    spin, spread = 2e-5, 5e-6

    def flow(at):
        metres, away = polar(at, place)
        return (spread + 1j * spin) * R * np.sin(metres / R) * away

    found = factors(winds(flow), place)
    for size, metres in {"inner": 200e3, "outer": 800e3}.items():
        assert found[f"vorticity_500_{size}"] == pytest.approx(spin * (1 + np.cos(metres / R)), rel=2e-3)
        assert found[f"divergence_500_{size}"] == pytest.approx(spread * (1 + np.cos(metres / R)), rel=2e-3)
    assert found.steering_deep_speed == pytest.approx(0, abs=1e-4)


@anywhere
def test_shear_and_layer_means(factors, place):
    levels = (1000, 850, 700, 500, 300, 200, 100)
    found = factors(winds(lambda at: (850 - at.level) * (0.04 - 0.03j) + 2), place, levels=levels)
    assert (found.shear_deep_u, found.shear_deep_v, found.shear_deep_speed) == pytest.approx((26, -19.5, 32.5))
    assert (found.shear_lower_speed, found.shear_upper_speed) == pytest.approx((17.5, 15))
    assert (found.steering_deep_u, found.steering_deep_v) == pytest.approx((15, -9.75))
    assert (found.steering_shallow_u, found.steering_upper_u) == pytest.approx((5, 22))


PROFILES = {
    "rankine": (lambda r: 50 * np.minimum(r / 100e3, 100e3 / r), 1e-3),
    "modified rankine": (lambda r: 50 * np.minimum(r / 60e3, (60e3 / r) ** 0.5), 5e-3),
    "gaussian": (lambda r: 40 * r / 250e3 * np.exp((1 - (r / 250e3) ** 2) / 2), 5e-2),
}


@anywhere
@pytest.mark.parametrize("profile", PROFILES)
def test_a_vortex_between_grid_points_leaves_the_steering_alone(factors, place, profile):
    speed, tolerance = PROFILES[profile]

    def flow(at):
        metres, away = polar(at, place)
        return -5 + 2j + speed(metres) * away * (np.copysign(1, place[0]) * 1j - 0.3)

    found = factors(winds(flow), place)
    assert (found.steering_deep_u, found.steering_deep_v) == pytest.approx((-5, 2), abs=tolerance)


@pytest.mark.parametrize("place", PLACES[1:4], ids=str)
def test_a_fine_grid_resolves_the_vortex(factors, place):
    speed, _ = PROFILES["rankine"]
    found = factors(winds(lambda at: -5 + 2j + 1j * speed(polar(at, place)[0]) * polar(at, place)[1]), place, 0.25)
    assert (found.steering_deep_u, found.steering_deep_v) == pytest.approx((-5, 2), abs=1e-3)
    assert found.vorticity_850_inner == pytest.approx(2 * speed(200e3) / 200e3, rel=0.01)


@anywhere
def test_means_are_weighted_by_area(factors, place):
    found = factors({"air": lambda at: polar(at, place)[0] / 1e3}, place, 0.25)
    for name, radii in {"inner": (0, 200), "ring": (200, 800), "sw": (200, 800)}.items():
        moment, area = (quad(lambda r, n=n: r**n * np.sin(r * 1e3 / R), *radii)[0] for n in (1, 0))
        assert found[f"temperature_500_{name}"] == pytest.approx(moment / area, abs=0.7)


@anywhere
def test_quadrants_and_height_gradient(factors, place):
    def slope(at):
        lat, lon = (axis.astype(float) for axis in np.broadcast_arrays(at.lat, at.lon))
        bearing, _, metres = SPHERE.inv(np.full(lon.shape, place[1]), np.full(lon.shape, place[0]), lon, lat)
        return 5800 + metres / 1e5 * (3 * np.sin(np.radians(bearing)) - 2 * np.cos(np.radians(bearing)))

    found = factors({"hgt": slope}, place)
    assert (found.height_gradient_500_east, found.height_gradient_500_north) == pytest.approx((3, -2), rel=2e-3)
    centroid = 4 / (3 * np.pi) * (8**3 - 2**3) / (8**2 - 2**2)
    for side, rise in {"ne": 1, "se": 5, "sw": -1, "nw": -5}.items():
        assert found[f"height_500_{side}"] == pytest.approx(5800 + rise * centroid, abs=0.05)


@pytest.mark.parametrize("sign", [1, -1])
def test_the_subtropical_high_lies_poleward(factors, sign):
    found = factors({"hgt": lambda at: 5900 - 6 * abs(at.lat - 25 * sign)}, (17.5 * sign, 178))
    weight = np.cos(np.radians(np.arange(12.5, 33, 2.5)))
    assert found.ridge_height == pytest.approx(5900)
    assert found.ridge_poleward == pytest.approx(np.radians(7.5) * R / 1e3)
    assert found.high_area == pytest.approx(weight[4:7].sum() / weight.sum())
    assert found.high_strength == pytest.approx(weight[4:7] @ [5, 20, 5] / weight.sum())
    assert found.high_east_excess == pytest.approx(0, abs=1e-3)


@pytest.mark.parametrize("humidity", ["shum", "rhum"])
def test_sst_and_potential_intensity_along_the_track(tmp_path, humidity):
    levels = np.array([1000, 925, 850, 700, 600, 500, 400, 300, 250, 200, 150, 100, 70, 50, 30])
    celsius = np.array([26.0, 21, 17.5, 9, 2, -6, -16.5, -32, -42, -54, -67, -76, -71, -64, -56])
    vapour = 0.8 * 6.1094 * np.exp(17.625 * celsius / (celsius + 243.04))
    mixing = 0.622 * vapour / (levels - vapour)
    formulas = {
        "air": lambda at: celsius[:, None, None] + 273.15,
        humidity: lambda at: 80 if humidity == "rhum" else (mixing / (1 + mixing))[:, None, None],
        "slp": lambda at: 101200,
        "sst": lambda at: 32 - at.lat / 5,
    }
    path = save(analyses(formulas, levels=levels, hours=[12], lat=(40, 0), lon=(160, 200)), tmp_path / "a.nc")
    found = extract([path], fixes_at((0, 14, 179, "A"), (12, 15, -179.5, "A"))).table.iloc[1]
    assert (found.sst_inner, found.sst_24h, found.sst_72h) == pytest.approx((29, 28.6, 27.8), abs=0.01)
    assert found.sst_potential_intensity_24h == pytest.approx(28.2 + 55.8 * np.exp(0.1813 * -1.4), abs=0.1)
    expected = 75.28  # from tcpyPI.pi for this sounding over 28.6 degC, which takes long to compile
    assert (found.potential_intensity_24h, found.potential_less_wind_24h) == pytest.approx(
        (expected, expected - 30), abs=0.3
    )
    assert found.potential_intensity_0h > found.potential_intensity_24h > found.potential_intensity_72h > 40


def test_land_is_left_out_of_sst(tmp_path):
    path = save(analyses({"sst": lambda at: np.where(at.lon < 121, np.nan, 28)}), tmp_path / "sst.nc")
    coast, inland = extract([path], fixes_at((0, 20, 121), (0, 20, 100))).table.itertuples()
    assert (coast.sst_inner, coast.sst_ring, coast.sst_ne) == pytest.approx((28, 28, 28))
    assert np.isnan([coast.sst_nw, inland.sst_inner, inland.sst_potential_intensity_0h]).all()
