"""From records to windows, split by season, with the outcome and the items that they define."""

from dataclasses import dataclass

import numpy as np

from eyewall.errors import InputError
from eyewall.models.rules.candidates import Candidates
from eyewall.models.rules.fitness import Cases
from eyewall.models.rules.items import Items
from eyewall.models.rules.outcome import Outcome
from eyewall.models.rules.predictors import choose_predictors, with_potential
from eyewall.models.rules.windows import Windows, level_and_trend
from eyewall.models.split import Split
from eyewall.settings.rules import RulesSettings
from eyewall.workflows.rule_records import Records, seasons


@dataclass(frozen=True)
class RuleStudy:
    """`parts` has the training, validation and test windows, and `seasons` the first and last season of each."""

    parts: dict[str, Windows]
    seasons: dict[str, list[int]]
    outcome: Outcome
    items: Items
    notes: list[str]

    def cases(self, part: str) -> Cases:
        windows = self.parts[part]
        holds = self.items.holds(windows.features(self.items.predictors, self.items.trends))
        return Cases(holds, self.outcome.classify(windows.change(self.outcome.lead)))

    def candidates(self, settings: RulesSettings) -> Candidates:
        training, validation = self.cases("training"), self.cases("validation")
        event = self.outcome.names.index(self.outcome.event) if self.outcome.event else None
        return Candidates(self.items, training, validation, settings.mining, event, settings.uniform)


def prepare_rules(records: Records, settings: RulesSettings) -> RuleStudy:
    parts, spans = _split(records, settings)
    training = parts["training"]
    winds = training.wind[training.middle]
    outcome = Outcome.fit(winds, records.wind, records.unit, settings.lead, settings.threshold_kt, settings.event)
    names, notes = choose_predictors(training, outcome, settings)
    features, observed = level_and_trend(names), outcome.classify(training.change(settings.lead))
    items = Items.fit(*features, training.features(*features), observed, settings.mining.cuts)
    shown = {part: span for part, span in spans.items() if part != "validation" or not settings.fit_to_test}
    sizes = [f"{part} {first}-{last} ({len(parts[part].middle):,})" for part, (first, last) in shown.items()]
    notes.append(f"Seasons and their windows: {', '.join(sizes)}.")
    notes.append(f"The outcome is a change of at least {outcome.threshold:.4g} {outcome.unit} in {outcome.lead} h.")
    if settings.fit_to_test:
        notes.append("Fitness was measured on the test seasons, so the test scores flatter the rules.")
    return RuleStudy(parts, spans, outcome, items, notes)


def _split(records: Records, settings: RulesSettings) -> tuple[dict[str, Windows], dict[str, list[int]]]:
    """No part's outcomes end after the first prediction of a later part."""
    windows = Windows.of(with_potential(records.table) if settings.potential else records.table, records.wind)
    windows = windows.take(~np.isnan(windows.change(settings.lead)))
    if not len(windows.middle):
        needed = settings.lead // 6 + 2
        raise InputError(
            f"no storm has {needed} records with a wind, each exactly 6 h after the last", records.files[0]
        )
    keys = windows.keys.assign(season=seasons(records.table)[windows.middle])
    split = Split.by_season(keys, settings.train_from, settings.test_from, settings.validation_seasons)
    ends = keys["time"].to_numpy() + np.timedelta64(settings.lead, "h")
    known = split.known & (ends <= split.start_of(split.test))
    if settings.fit_to_test:
        split = Split(keys, known, split.test, split.test)
    else:
        training = known & split.training & (ends <= split.start_of(split.validation))
        split = Split(keys, training, known & split.validation, split.test)
    if not (split.training.any() and split.validation.any()):
        raise InputError("the storms overlap in time too much to leave windows for training and validation")
    spans = split.describe()
    return {part: windows.take(getattr(split, part)) for part in spans}, spans
