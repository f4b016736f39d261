"""A generated buoy, and settings small enough to train on it in a test."""

import numpy as np
import pandas as pd
from scipy.signal import lfilter

QUICK = {"stack.folds": 1, "stack.lstm.updates": 50, "stack.svr.landmarks": 32, "count": 2, "leads": [1, 6]}


def red_noise(random, count, memory=0.9):
    return lfilter([np.sqrt(1 - memory**2)], [1, -memory], random.normal(size=count))


def make_readings(hours=900, seed=0):
    """Half-hourly. `chl` has a daily cycle and follows `nitrate` by 3 h. `wind` and `rain` do nothing."""
    random, count = np.random.default_rng(seed), 2 * hours
    nitrate = lfilter([0.1], [1, -0.9], red_noise(random, count + 6, 0.95))
    chl = 8 + 2 * nitrate[:-6] + 0.5 * np.sin(2 * np.pi * np.arange(count) / 48) + random.normal(0, 0.05, count)
    columns = {"chl": chl, "nitrate": 20 + nitrate[6:], "wind": red_noise(random, count, 0.7)}
    columns["rain"] = random.exponential(size=count)
    times = pd.date_range("2024-03-01", periods=count, freq="30min", name="time", unit="us")
    readings = pd.DataFrame(columns, times).round(3)
    readings.iloc[300:310] = readings.iloc[-160:-150] = np.nan
    return readings
