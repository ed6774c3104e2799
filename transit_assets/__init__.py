"""Checked tables, tuned models and a monthly report from a transit agency's own files."""

import os

# These libraries report usage unless told not to before they load, and a project holds staff
# records.
os.environ.update(
    DAGSTER_DISABLE_TELEMETRY="true",
    GX_ANALYTICS_ENABLED="false",
    MLFLOW_DISABLE_TELEMETRY="true",
    MLFLOW_MODEL_CATALOG_URI="",
)
# Idle boosting threads spin for 300,000 turns by default, which makes a fit many times slower on
# a busy machine. Not spinning at all makes it twice as slow on a quiet one.
os.environ.setdefault("GOMP_SPINCOUNT", "10000")
# MLflow would copy the lock file of whatever Python project we are run from into each model.
os.environ.setdefault("MLFLOW_UV_AUTO_DETECT", "false")
os.environ.setdefault("MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR", "false")
# Arrow's allocator would reserve 1 GB of addresses at once, which is half of a 2 GB `ulimit -v`.
os.environ.setdefault("MIMALLOC_ARENA_RESERVE", "128MiB")
