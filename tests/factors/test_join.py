import pandas as pd

from eyewall.factors.join import match_rows
from tests.storms import one_storm

FIXES = pd.concat([one_storm([20, 21], 179.5), one_storm([20, 21], 177.0, storm_id="B")], ignore_index=True)


def test_by_storm_in_any_letter_case():
    keys = pd.DataFrame({"storm_id": ["b ", "a", "other"], "time": FIXES["time"][[1, 0, 0]].to_numpy()})
    assert match_rows(FIXES, keys).to_dict() == {0: 1, 3: 0}


def test_by_the_nearest_position_within_200_km():
    keys = pd.DataFrame(
        {"time": FIXES["time"][[0, 0, 1]].to_numpy(), "lat": [20, 20, 22.9], "lon": [-179, -179.9, 177]}
    )
    assert match_rows(FIXES, keys).to_dict() == {0: 1}
