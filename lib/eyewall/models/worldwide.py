"""Earlier storms of every basin, from the built-in IBTrACS, for a model to learn from beside the user's own."""

from functools import cache

from eyewall.factors.history import History
from eyewall.formats.tracks import read_tracks
from eyewall.models.preparation import add_climatology, learn_climatology, make_samples
from eyewall.models.samples import Samples
from eyewall.models.split import known_by
from eyewall.settings.tracks import TracksSettings
from eyewall.verification.cases import is_synoptic, is_tropical


def worldwide_samples(own: Samples, train_from: int | None) -> Samples | None:
    """Cut where the user's samples end, by season and by date, so that nothing later comes in this way."""
    history, samples = _everything(own.leads)
    fixes, moment = history.fixes, own.fixes["time"].to_numpy().max()
    in_time = fixes["season"].between(train_from or 0, own.fixes["season"].max()).to_numpy()
    samples = known_by(samples.take(in_time & is_synoptic(fixes) & is_tropical(fixes)), moment)
    return add_climatology(samples, *learn_climatology(samples, history, moment)) if len(samples) else None


@cache
def _everything(leads: tuple[int, ...]) -> tuple[History, Samples]:
    history = History(read_tracks(TracksSettings(basin=["all"])).fixes)
    return history, make_samples(history, leads)
