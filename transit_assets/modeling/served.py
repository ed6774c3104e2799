"""The entry point that MLflow copies into each registered model."""

import warnings
from typing import Any

from mlflow.models import set_model
from mlflow.pyfunc import PythonModel

from transit_assets.modeling.registry import read_scorer

# MLflow asks for annotations on `predict`, whatever the filters say. It would read them as a
# schema, and a source's columns are the user's own.
with warnings.catch_warnings(record=True):

    class Champion(PythonModel):
        def load_context(self, context: Any) -> None:
            self.scorer = read_scorer(context.artifacts["scorer"])

        def predict(self, context, model_input, params=None):  # type: ignore[no-untyped-def]
            import pandas as pd

            return self.scorer.score(pd.DataFrame(model_input))


set_model(Champion())
