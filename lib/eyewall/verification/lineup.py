"""Making different sources' forecasts comparable: the same storm ids, the same timeliness, enough shared cases."""

import numpy as np
import pandas as pd

from eyewall.factors.history import STEP_HOURS, History
from eyewall.factors.join import match_rows
from eyewall.geodesy import wrap_longitude

ANALYSIS = "CARQ"
_VALUES = ["lat", "lon", "wind"]
_LEAST_SHARE_KEPT = 0.25


def with_track_ids(forecasts: pd.DataFrame, history: History) -> pd.DataFrame:
    """Rename each storm that the tracks do not know to the one that its forecasts start beside."""
    names = forecasts["storm_id"].cat.categories
    if names.isin(history.storm_ids).all():
        return forecasts
    unknown = ~forecasts["storm_id"].isin(history.storm_ids)
    early = forecasts[unknown & forecasts["lead"].between(0, 12)].dropna(subset="lat")
    early = early[early["lead"] == early.groupby("storm_id", observed=True)["lead"].transform("min")]
    keys = early[["storm_id", "lat", "lon"]].assign(time=early["time"] + pd.to_timedelta(early["lead"], "h"))
    rows = match_rows(history.fixes, keys.drop(columns="storm_id"))
    votes = pd.DataFrame(
        {"theirs": keys["storm_id"].to_numpy()[rows], "ours": history.fixes["storm_id"].to_numpy()[rows.index]}
    )
    winners = votes.value_counts().reset_index().drop_duplicates("theirs").set_index("theirs")["ours"]
    renamed = forecasts["storm_id"].map({name: winners.get(name, name) for name in names}).astype("category")
    return forecasts.assign(storm_id=renamed).drop_duplicates(["model", "storm_id", "time", "lead"])


def shift_late(forecasts: pd.DataFrame, model: str, history: History) -> pd.DataFrame:
    """A model's forecasts as they are used 6 h later, moved so that their 6 h point is that cycle's analysis.

    The analysis is CARQ's where the forecasts hold it, and otherwise the best track's.
    """
    key = ["storm_id", "time"]
    carq = forecasts.loc[(forecasts["model"] == ANALYSIS) & (forecasts["lead"] == 0), [*key, *_VALUES]]
    analyses = (
        pd.concat([carq.astype({"storm_id": str}), history.fixes[[*key, *_VALUES]]]).drop_duplicates(key).set_index(key)
    )
    own = forecasts[(forecasts["model"] == model) & (forecasts["lead"] >= 0)].astype({"storm_id": str})
    wide = own.pivot(index=key, columns="lead", values=_VALUES)
    storms, times = (wide.index.get_level_values(name) for name in key)
    later = pd.MultiIndex.from_arrays([storms, times + pd.Timedelta(hours=STEP_HOURS)], names=key)
    start, now = analyses.reindex(wide.index), analyses.reindex(later)
    leads, shifted = np.arange(STEP_HOURS, own["lead"].max() + 1, STEP_HOURS), {}
    for name in _VALUES:
        values = wide[name].reindex(columns=sorted({0, STEP_HOURS, *leads, *wide[name].columns}))
        values[0] = values[0].fillna(start[name].where(values.notna().any(axis=1)))
        offsets = values.sub(now[name].to_numpy(), axis=0)
        offsets[:] = wrap_longitude(offsets) if name == "lon" else offsets
        offsets = offsets.T.interpolate("index", limit_area="inside").T
        shifted[name] = (now[[name]].to_numpy() + offsets[leads].to_numpy() - offsets[[STEP_HOURS]].to_numpy()).ravel()
    shifted |= {"lon": wrap_longitude(shifted["lon"]), "wind": shifted["wind"].clip(0)}
    table = later.to_frame(index=False).merge(pd.DataFrame({"lead": leads - STEP_HOURS}), "cross")
    table = table.assign(model=model, **shifted).dropna(subset=["lat", "wind"], how="all")
    joined = pd.concat([forecasts[forecasts["model"] != model], table], ignore_index=True)
    return joined.astype({"model": forecasts["model"].dtype, "storm_id": "category"})


def widest_lineup(errors: pd.DataFrame) -> list[str]:
    """The models, from the one with most cases down, that can join while a quarter of those cases stay shared."""
    case = pd.factorize(errors["fix"] * 1000 + errors["lead"])[0]
    models, codes = errors["model"].cat.categories, errors["model"].cat.codes.to_numpy()
    has = np.zeros((len(models), 2, case.max(initial=0) + 1), bool)
    has[codes, :, case] = errors[["track_km", "wind_error"]].notna().to_numpy()
    shared, best = np.ones_like(has[0]), has.sum(axis=2).max(axis=0)
    lineup: list[int] = []
    for model in np.argsort(-has.sum(axis=(1, 2)), kind="stable"):
        gives = has[model].any(axis=1)
        joined = np.where(gives[:, None], shared & has[model], shared)
        if gives.any() and (not lineup or (joined.sum(axis=1) >= _LEAST_SHARE_KEPT * best)[gives].all()):
            shared = joined
            lineup.append(model)
    return list(models[sorted(lineup)])
