"""What a reader is told that each measure and each model is."""

from typing import NamedTuple

from transit_assets.report.wording import capital, words


class Measure(NamedTuple):
    name: str
    meaning: str = ""


_MEASURES = {
    "log_loss": Measure("Log loss", "How wrong the probabilities are. Lower is better."),
    "relative_log_loss": Measure(
        "Relative log loss", "Log loss, less that of unrelated variables. Lower is better."
    ),
    "log_likelihood": Measure("Log likelihood", "How well whole records fit. Higher is better."),
    "severity_log_loss": Measure("Log loss of severity", "Given the rest. Lower is better."),
    "gain_on_baseline": Measure("Gain on the baseline", "In the first figure. 0 is no gain."),
    "accuracy": Measure("Accuracy", "The share of rows that were called rightly."),
    "precision": Measure("Precision", "Of the rows flagged, the share that were real cases."),
    "recall": Measure("Recall", "Of the real cases, the share that were flagged."),
    "f1": Measure("F1", "Precision and recall in one figure. 1 is perfect."),
    "auc": Measure("AUC", "How often a real case is put above another row. 0.5 is chance."),
    "auc_pr": Measure("Average precision", "Precision, averaged over every threshold."),
    "kappa": Measure("Cohen's kappa", "Accuracy beyond chance. 0 is none, and 1 is perfect."),
    "calibration_error": Measure(
        "Calibration error", "The mean gap between predicted and observed shares."
    ),
    "predicted_over_observed": Measure("Predicted ÷ observed", "1 is right on average."),
    "mae_s": Measure("Mean error (s)", "How far out a prediction is, early or late (MAE)."),
    "rmse_s": Measure("RMS error (s)", "A mean that weighs large errors more."),
    "r2": Measure("R²", "The share of the variance that is explained."),
    "coverage": Measure("Coverage", "The share of rows within their interval. It should be 0.8."),
    "interval_width_s": Measure("Interval width (s)", "The mean width of the 80% interval."),
    "fit_s": Measure("Time to fit (s)"),
}
_MODELS = {
    "adaboost": "AdaBoost",
    "catboost": "CatBoost",
    "gru": "GRU",
    "lightgbm": "LightGBM",
    "lstm": "LSTM",
    "pc": "PC algorithm",
    "xgboost": "XGBoost",
}


def measure(metric: str) -> Measure:
    """Also of a metric for one level, such as `auc_Fatal` or `worst_level_recall`."""
    if metric in _MEASURES:
        return _MEASURES[metric]
    if (plain := metric.removeprefix("worst_level_")) in _MEASURES:
        name, meaning = _MEASURES[plain]
        return Measure(f"{name} for the worst level", meaning)
    for plain in ("auc", "calibration_error"):
        if metric.startswith(f"{plain}_"):
            name, meaning = _MEASURES[plain]
            return Measure(f'{name} for "{metric.removeprefix(plain + "_")}"', meaning)
    return Measure(capital(words(metric)))


def model_name(model: str) -> str:
    return _MODELS.get(model) or capital(words(model))
