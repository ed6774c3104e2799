"""The crash network: how crash factors depend on each other, and the chance of X given Y."""

from transit_assets.project import Project
from transit_assets.studies.base.crashes import crash_steps
from transit_assets.studies.base.study import Study
from transit_assets.studies.base.training import model_steps
from transit_assets.studies.crash_network.findings import findings
from transit_assets.studies.crash_network.model import QUESTION, modeled
from transit_assets.studies.crash_network.outputs import outputs_step
from transit_assets.studies.crash_network.scores import SCORES_STEP
from transit_assets.studies.crash_network.settings import CrashNetwork
from transit_assets.warehouse.steps import Step


def steps(project: Project) -> list[Step]:
    return [
        *crash_steps(project),
        *model_steps(modeled(project)),
        outputs_step(project),
        SCORES_STEP,
    ]


STUDY = Study("crash_network", QUESTION, CrashNetwork, [["crashes"]], steps, findings)
