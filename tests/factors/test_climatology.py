import numpy as np
import pandas as pd
import pytest

from eyewall.factors.climatology import Climatology, period_of_year


def fixes(lon, date="2001-08-05", lat=21.0):
    return pd.DataFrame({"lon": lon, "lat": lat, "time": pd.to_datetime(date)})


def test_the_papers_21_periods():
    days = pd.date_range("2001-01-01", "2001-12-31")
    period = pd.Series(period_of_year(fixes(130, days)), days)
    assert period.groupby(days.month).nunique().tolist() == [1, 1, 1, 1, 2, 2, 3, 3, 3, 3, 2, 2]
    assert period.unique().tolist() == [*range(21)]
    assert period_of_year(fixes([130], "2001-02-05", -21)) == period["2001-08-05"]


@pytest.mark.parametrize(("fewest", "mean"), [(2, 2), (3, 4), (4, 28)])
def test_a_cell_widens_until_it_has_enough(tmp_path, fewest, mean):
    change = np.array([1.0, 3, 8, 100])[:, None, None] * np.ones((4, 3))
    Climatology.fit(fixes([178, 179, -179, 171]), change, fewest).save(tmp_path / "c.npz")
    assert (Climatology.load(tmp_path / "c.npz").factors(fixes([178.5])) == mean).all(axis=None)
