"""What counts as weakening and intensifying."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from eyewall.factors.history import STEP_HOURS
from eyewall.formats.wind import UNIT_MS
from eyewall.tables import KNOT_MS

_RESOLUTIONS_MS = sorted((count * unit for count in (1, 5) for unit in UNIT_MS.values()), reverse=True)
_ROUNDING = 0.06  # of a step: 5 kt steps are still 5 kt steps in whole km/h, or in m/s with one decimal
_ON_STEP_SHARE = 0.9


@dataclass(frozen=True)
class Outcome:
    """A change of at least `threshold`, in the wind's own unit, over `lead` hours.

    With an `event`, whatever is not that event is `steady`.
    """

    wind: str
    unit: str
    lead: int
    threshold: float
    slack: float  # what rounding in a file may take from a change
    event: str | None

    @classmethod
    def fit(cls, winds: np.ndarray, wind: str, unit: str, lead: int, threshold_kt: float, event: str | None) -> Self:
        """Round the threshold to the steps in which these winds are reported: 30 kt is 15 in whole m/s."""
        threshold = threshold_kt * KNOT_MS / UNIT_MS[unit]
        for step in np.divide(_RESOLUTIONS_MS, UNIT_MS[unit]).tolist():
            if np.mean(np.abs(winds / step - np.round(winds / step)) <= _ROUNDING) >= _ON_STEP_SHARE:
                return cls(
                    wind, unit, lead, round(max(round(threshold / step), 1) * step, 9), 2 * _ROUNDING * step, event
                )
        return cls(wind, unit, lead, round(threshold, 9), 1e-5 * threshold, event)

    @property
    def names(self) -> list[str]:
        return ["steady", self.event] if self.event else ["weaken", "steady", "intensify"]

    def classify(self, change: np.ndarray) -> np.ndarray:
        """Each change's place in `names`, or -1 where it is not known."""
        sign = np.sign(change) * (np.abs(change) >= self.threshold - self.slack)
        place = sign + 1 if self.event is None else sign == (1 if self.event == "intensify" else -1)
        return np.where(np.isnan(change), -1, place).astype(int)

    def continued(self, last_change: np.ndarray) -> np.ndarray:
        """The outcome if the last 6 h's trend goes on for the whole lead."""
        return self.classify(last_change * self.lead / STEP_HOURS)
