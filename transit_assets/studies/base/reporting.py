"""The steps that write the report: a section for each study, then the page of all of them."""

import json
from collections.abc import Sequence
from datetime import datetime
from functools import partial
from typing import Any
from zoneinfo import ZoneInfo

from transit_assets.ingest.quality import data_quality
from transit_assets.report.blocks import Block, Findings, Heading
from transit_assets.report.page import Page, Part, render_blocks, render_page
from transit_assets.report.wording import capital, day, words
from transit_assets.studies.base.study import Study
from transit_assets.warehouse.runner import State, read_states
from transit_assets.warehouse.steps import Build, Built, Step

FIRST_SCREEN = {
    "changes": "What changed",
    "actions": "What to act on",
    "cautions": "What not to trust",
}
SENTENCES_EACH = 2
"""Of one study under one heading of the first screen. The rest open its section."""


def section_step(study: Study, steps: Sequence[Step], settings: object) -> Step:
    """Its section is stored, so that it outlives a later run that fails."""

    def write_section(build: Build) -> None:
        assert study.findings
        content = json.dumps(_stored(study.findings(build)))
        build.con.execute("delete from meta.sections where study = ?", [study.name])
        build.con.execute("insert into meta.sections values (?, ?)", [study.name, content])

    return Step(
        (f"{study.name}_section",),
        (),
        write_section,
        settings=settings,
        description=f"{study.question} Its section of report.html.",
        optional=tuple(output for step in steps for output in step.outputs),
    )


def report_step(needed_by: Sequence[tuple[Study, Sequence[Step]]]) -> Step:
    """`needed_by` has each study that has a section, with all the steps that it stands on."""
    told = (
        step
        for _, steps in needed_by
        for step in steps
        if step.watches or step.name.endswith("_section")
    )
    return Step(
        ("report",),
        (),
        partial(_write_report, needed_by),
        description="report.html: every study's latest good section, and what not to trust.",
        optional=(*dict.fromkeys(step.name for step in told), "data_quality", "rejected_rows"),
        always=True,
        gathers=True,
    )


def _stored(findings: Findings, most: int = SENTENCES_EACH) -> dict[str, Any]:
    """The first screen's sentences, and the section, which opens with those that do not fit."""
    stored, further = {}, list[Block]()
    for kind, heading in FIRST_SCREEN.items():
        sentences = list(getattr(findings, kind))
        stored[kind], rest = sentences[:most], sentences[most:]
        if rest:
            stored[kind][-1] += f" (The section has {len(rest)} more.)"
            further += [Heading(f"More on {heading.lower()}"), *rest]
    return {
        "answer": findings.answer,
        "html": render_blocks([*further, *findings.blocks]),
        **stored,
    }


def _write_report(needed_by: Sequence[tuple[Study, Sequence[Step]]], build: Build) -> Built:
    states, zone = read_states(build.con), ZoneInfo(build.project.timezone)
    stored = build.con.execute("select study, content from meta.sections").fetchall()
    sections = {study: json.loads(content) for study, content in stored}
    shown: list[tuple[Part, dict[str, Any]]] = []
    alerts, of_files = [], {}
    for study, steps in needed_by:
        own = {step.name: states[step.name] for step in steps if step.name in states}
        failures = [state.problem for state in own.values() if state.status == "failed"]
        state = states.get(f"{study.name}_section", State())
        notice = _notice(state, failures, zone)
        is_skipped = state.status == "skipped"
        section = {"cautions": [notice]} if is_skipped else sections.get(study.name, {})
        for name, each in own.items():
            if each.status != "skipped" and name.startswith(study.name):
                said = [capital(w.removeprefix(f"{study.title}: ")) for w in each.warnings]
                section["cautions"] = [*said, *section.get("cautions", [])]
            elif each.status != "skipped":
                of_files[name] = each
        shown.append((_part(study.name, study.title, study.question, section, notice), section))
        alerts += [f"{study.title}: {notice}"] if failures else []
    files = _stored(data_quality(build, of_files), 2 * SENTENCES_EACH)
    if files["answer"] or files["cautions"]:
        shown.append((_part("files", "Data quality", "What became of each file?", files), files))

    # A doubt about the data bears on every study, so it comes first.
    in_order = sorted(shown, key=lambda each: each[1] is not files)
    summary = {
        heading: [(part, s) for part, section in in_order for s in section.get(kind, [])]
        for kind, heading in FIRST_SCREEN.items()
    }
    now = datetime.now(zone)
    page = Page(
        "Transit report",
        f"{build.project.folder.name}, written {day(now)} at {now:%H:%M}. "
        f"Times are local to {words(build.project.timezone)}.",
        [part for part, _ in shown],
        alerts,
        summary,
    )
    return Built(files={build.project.report.name: render_page(page)}, version=now.isoformat())


def _part(name: str, title: str, question: str, section: dict[str, Any], notice: str = "") -> Part:
    return Part(name, title, section.get("html", ""), question, section.get("answer", ""), notice)


def _notice(section: State, failures: Sequence[str], zone: ZoneInfo) -> str:
    if not failures:
        return section.problem if section.status == "skipped" else ""
    kept = ""
    if section.built_at:
        kept = f", so these figures are those of {section.built_at.astimezone(zone):%Y-%m-%d %H:%M}"
    return f"The last run failed{kept}. {failures[0]}"
