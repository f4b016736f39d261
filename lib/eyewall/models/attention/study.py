"""The study of He et al.: 24 h of position, with and without curvature, through each kind of attention."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from eyewall.compute.pool import Pool
from eyewall.geodesy import distance_km, wrap_longitude
from eyewall.models.attention.design import Course, Design, Inputs, Lessons
from eyewall.models.attention.inputs import STEPS_HOURS_AGO, central_longitude, series
from eyewall.models.attention.model import change_scale, run_networks, train_network
from eyewall.models.linear import apply_ridge, column_moments, fit_ridge, standard_scores
from eyewall.models.samples import Samples
from eyewall.models.svr.machine import Parameters, fit_nystroem
from eyewall.settings.models import AttentionSettings

_NETWORKS = {  # feature attention, temporal attention, decoder
    "dual attention": (True, True, True),
    "feature attention": (True, False, True),
    "temporal attention": (False, True, True),
    "no attention": (False, False, True),
    "LSTM": (False, False, False),
}
_HIDDEN_UNITS = 64


@dataclass(frozen=True)
class _Material:
    training: np.ndarray  # rows by steps by (latitude, longitude, curvature)
    change: np.ndarray
    test: np.ndarray
    settings: AttentionSettings
    seed: int


def attention_study(
    training: Samples, test: Samples, settings: AttentionSettings, seed: int, pool: Pool
) -> pd.DataFrame:
    """RMSE in degrees and mean distance for each variant, on the fixes that have 24 h of history."""
    training, test = (part.take(part.history["motion_east_24h"].notna().to_numpy()) for part in (training, test))
    sequences = [series(part, central_longitude(training))[:, :, :3] for part in (training, test)]
    moments, scale = column_moments(sequences[0].reshape(-1, 3)), change_scale(training)
    scores = [standard_scores(sequence, *moments).astype(np.float32) for sequence in sequences]
    material = _Material(
        scores[0], (training.change * [1, 1, np.nan] / scale).astype(np.float32), scores[1], settings, seed
    )
    variants = [(name, curvature) for name in [*_NETWORKS][:4] for curvature in (True, False)]
    variants += [(name, False) for name in ("LSTM", *_FLAT_MODELS)]
    observed, rows = test.forecast_table("", np.nan_to_num(test.change)), []
    is_case = ~np.isnan(test.change[:, :, 0]).ravel()
    changes = pool.map(_forecast, material, variants, "The attention study", isolated=True)
    for (name, curvature), change in zip(variants, changes, strict=True):
        forecast = test.forecast_table(name, change * scale)
        north, east = forecast["lat"] - observed["lat"], wrap_longitude(forecast["lon"] - observed["lon"])
        squared = (north**2 + east**2) / 2
        km = distance_km(forecast["lat"], forecast["lon"], observed["lat"], observed["lon"])
        by_lead = pd.DataFrame({"lead": forecast["lead"], "squared": squared, "km": km})[is_case].groupby("lead")
        table = by_lead.agg(n=("km", "size"), rmse_degrees=("squared", "mean"), track_km=("km", "mean")).reset_index()
        rows.append(table.assign(model=name, curvature=curvature, rmse_degrees=np.sqrt(table["rmse_degrees"])))
    return pd.concat(rows)[["model", "curvature", "lead", "n", "rmse_degrees", "track_km"]]


def _forecast(material: _Material, variant: tuple[str, bool]) -> np.ndarray:
    name, curvature = variant
    training, test = (sequence[:, :, : 2 + curvature] for sequence in (material.training, material.test))
    settings, leads = material.settings, material.change.shape[1]
    if name in _FLAT_MODELS:
        whole = ~np.isnan(material.change[:, :, :2]).any(axis=2)
        flat, flat_test = (sequence.reshape(len(sequence), -1).astype(float) for sequence in (training, test))
        change = np.zeros((len(test), leads, 3))
        for lead, rows in enumerate(whole.T):
            target = material.change[rows, lead, :2].astype(float)
            change[:, lead, :2] = _FLAT_MODELS[name](flat[rows], target, flat_test, material.seed)
        return change
    design = Design(len(STEPS_HOURS_AGO), 2 + curvature, 0, 0, leads, settings, *_NETWORKS[name])
    inputs, test_inputs = (
        Inputs(sequence, *[np.zeros((len(sequence), 0), np.float32)] * 2) for sequence in (training, test)
    )
    course = Course(design, material.seed, settings.epochs * len(training) // settings.batch_rows + 1, settings.rate)
    weights = train_network(Lessons(inputs, material.change, np.ones(len(training))), course)
    return run_networks((design, test_inputs), [weights])[0].change


def _back_propagation(inputs: np.ndarray, target: np.ndarray, test: np.ndarray, seed: int) -> np.ndarray:
    from sklearn.neural_network import MLPRegressor

    network = MLPRegressor(
        hidden_layer_sizes=_HIDDEN_UNITS, activation="tanh", learning_rate_init=0.01, random_state=seed
    )
    return network.fit(inputs, target).predict(test)


def _svr(inputs: np.ndarray, target: np.ndarray, test: np.ndarray, seed: int) -> np.ndarray:
    parameters = Parameters(1, 1 / inputs.shape[1], 0.1)  # libsvm's defaults: the paper gives none
    return np.column_stack(
        [fit_nystroem(inputs, column, parameters, "rbf", 600, seed).predict(test) for column in target.T]
    )


def _extreme_learning(inputs: np.ndarray, target: np.ndarray, test: np.ndarray, seed: int) -> np.ndarray:
    """A random hidden layer, and least squares on it."""
    layer = np.random.default_rng(seed).uniform(-1, 1, (inputs.shape[1] + 1, _HIDDEN_UNITS))
    hidden, test_hidden = (np.tanh(apply_ridge(rows, layer) / 2) for rows in (inputs, test))
    return apply_ridge(test_hidden, fit_ridge(hidden, target, 1e-3))


_FLAT_MODELS = {"BP": _back_propagation, "SVR": _svr, "ELM": _extreme_learning}
