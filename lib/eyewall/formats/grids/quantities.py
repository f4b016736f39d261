"""The quantities that factors are made from, with the names and units that files give them."""

import re
from dataclasses import dataclass
from functools import cache

SURFACE = 0.0  # the level of a quantity that has no pressure levels
GRAVITY = 9.80665


@dataclass(frozen=True)
class Quantity:
    """`names` are spelled as `plain` leaves them. `units` give the scale and offset that lead to `unit`."""

    unit: str
    description: str
    names: str
    units: dict[str, tuple[float, float]]
    on_levels: bool = True


def _units(spellings: str, scale: float = 1, offset: float = 0) -> dict[str, tuple[float, float]]:
    return dict.fromkeys(spellings.split(), (scale, offset))


_SPEED = _units("m/s ms-1 m/sec meter/second meters/second") | _units("kt kts knot knots", 1852 / 3600)
_KELVIN = "k degk kelvin degreek degreesk degreeskelvin"
_CELSIUS = "c °c degc celsius degreec degreesc degreecelsius degreescelsius"
_TEMPERATURE = _units(_KELVIN) | _units(_CELSIUS, 1, 273.15)
_HEIGHT = _units("m gpm meter meters metre metres") | _units("dam", 10) | _units("m2s-2 m2/s2 jkg-1 j/kg", 1 / GRAVITY)
PRESSURE_UNITS = _units("hpa mb mbar millibar millibars hectopascal hectopascals") | _units("pa pascal pascals", 0.01)

QUANTITIES = {
    "u": Quantity("m/s", "eastward wind", "u uwnd ua ugrd eastwardwind ucomponentofwind", _SPEED),
    "v": Quantity("m/s", "northward wind", "v vwnd va vgrd northwardwind vcomponentofwind", _SPEED),
    "height": Quantity("m", "geopotential height", "z gh hgt zg h geopotential geopotentialheight", _HEIGHT),
    "temperature": Quantity("K", "air temperature", "t air ta tmp temp temperature airtemperature", _TEMPERATURE),
    "specific_humidity": Quantity(
        "g/kg",
        "specific humidity",
        "q qv shum hus spfh specifichumidity",
        _units("g/kg gkg-1 grams/kg") | _units("kg/kg kgkg-1 1", 1000),
    ),
    "relative_humidity": Quantity(
        "%", "relative humidity", "r rh rhum hur relativehumidity", _units("% percent") | _units("1", 100)
    ),
    "omega": Quantity(
        "Pa/s",
        "vertical motion (positive down)",
        "w omega wap vvel verticalvelocity verticalvelocitypressure lagrangiantendencyofairpressure",
        _units("pa/s pas-1 pascal/s pascals/s") | _units("hpa/s hpas-1", 100),
    ),
    "slp": Quantity(
        "hPa",
        "sea-level pressure",
        "slp msl mslp psl prmsl meansealevelpressure airpressureatmeansealevel airpressureatsealevel "
        "pressurereducedtomsl",
        PRESSURE_UNITS,
        on_levels=False,
    ),
    "sst": Quantity(
        "degC",
        "sea surface temperature",
        "sst sstk tos analysedsst seasurfacetemperature",
        _units(_CELSIUS) | _units(_KELVIN, 1, -273.15),
        on_levels=False,
    ),
    "u_10m": Quantity("m/s", "eastward wind at 10 m", "u10 10u u10m uas", _SPEED, on_levels=False),
    "v_10m": Quantity("m/s", "northward wind at 10 m", "v10 10v v10m vas", _SPEED, on_levels=False),
    "temperature_2m": Quantity("K", "air temperature at 2 m", "t2m 2t tas", _TEMPERATURE, on_levels=False),
}
_BY_NAME = {name: key for key, quantity in QUANTITIES.items() for name in quantity.names.split()}
# What converters append: NCL (`U_GRD_2_ISBL`, `UGRD_P0_L100_GLL0`), THREDDS (`_isobaric`) and wgrib2 (`_meansealevel`).
_SUFFIX = re.compile(r"(_(gds)?\d+_(isbl|msl|sfc)|_p0_l10[01]_\w+|_isobaric|(?<=msl)_msl|_meansealevel)$")


@cache
def quantity_named(name: str) -> str | None:
    """The key in `QUANTITIES` of a variable's name, CF standard name or GRIB short name."""
    return _BY_NAME.get(re.sub(r"[_ -]", "", _SUFFIX.sub("", name.lower())))


def plain(unit: str) -> str:
    """A unit without the marks that differ between its spellings: `m s**-1` and `m.s^-1` become `ms-1`."""
    return re.sub(r"[\s*^_.]", "", unit.lower())
