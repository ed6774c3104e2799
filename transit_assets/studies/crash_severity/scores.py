"""The champion's probabilities for crashes, with reasons in words."""

from __future__ import annotations

from typing import TYPE_CHECKING, cast

from transit_assets.studies.base.crashes import plain_name
from transit_assets.studies.base.scoring import SourceScorer

if TYPE_CHECKING:
    import pandas as pd

    from transit_assets.modeling.explanations import Effects
    from transit_assets.modeling.levels import Levels, Scaling
    from transit_assets.modeling.model import Model

_OCCASIONS = [plain_name(f"occurred_{n}") for n in ("in_rush_hour", "on_weekend", "on_holiday")]


class SeverityScorer(SourceScorer):
    def predictions(self, features: pd.DataFrame, *, explain: bool = False) -> pd.DataFrame:
        columns = self.model.predict_columns(features)
        threshold = cast("Scaling", self.model.recipe.calibration).worst_threshold
        columns["flagged_worst"] = columns.iloc[:, -1] >= threshold
        return columns.assign(reasons=reasons(self.model, features)) if explain else columns


def shown(model: Model, rows: pd.DataFrame) -> pd.DataFrame:
    return rows.reindex(columns=model.features.names).rename(columns=plain_name)


def effects(model: Model, rows: pd.DataFrame) -> list[Effects]:
    """Each feature's effect on each level's odds. The baseline has none."""
    from transit_assets.modeling.explanations import Effects, level_effects

    contributions = model.contributions(rows) if len(rows) else None
    if contributions is None:
        return []
    contributions = contributions * cast("Scaling", model.recipe.calibration).scale
    named, probabilities = shown(model, rows), model.predict(rows)
    return [
        Effects(named, level_effects(contributions, probabilities, number), f'the odds of "{name}"')
        for number, name in enumerate(cast("Levels", model.target).names)
    ]


def in_words(feature: str, value: object) -> str:
    from transit_assets.modeling.explanations import describe

    said = describe(feature, value)
    if feature not in _OCCASIONS:
        return said
    plainer = {f"{feature} is yes": f"it is {feature}", f"{feature} is no": f"it is not {feature}"}
    return plainer.get(said, said)


def reasons(model: Model, rows: pd.DataFrame) -> pd.Series:
    import pandas as pd

    by_level = effects(model, rows)
    words = by_level[-1].reasons(in_words) if by_level else None
    return pd.Series(words, rows.index, "string").replace("", "Nothing raises it above the usual.")
