from dataclasses import replace

import pytest

from tests.crash_network.known import enumerated, random_network, random_question
from transit_assets.modeling.networks.network import Edge
from transit_assets.modeling.networks.variables import Variable
from transit_assets.report.blocks import Widget
from transit_assets.report.page import Page, Part, render_blocks, render_page
from transit_assets.studies.crash_network.findings import WIDGET, widget_data

MARKUP = '</script><img src="x">'


@pytest.mark.parametrize("seed", range(6))
def test_clicked_evidence_gives_what_enumeration_does_and_names_stay_text(browser, seed):
    network = random_network(seed, smoothing=seed % 2)
    names = ["severity", MARKUP, "c", "d", "e", "f"]
    variables = [Variable(name, v.states) for name, v in zip(names, network.variables, strict=True)]
    edges = (Edge(MARKUP, "severity", True, 0.4),)
    network = replace(network, variables=tuple(variables), edges=edges)
    part = Part("network", "Network", render_blocks([Widget(WIDGET, widget_data(network))]))
    page = browser.new_page(offline=True)
    page.set_content(render_page(Page("Report", "", [part])).decode())

    def buttons(variable):
        heading = page.get_by_role("heading", name=names[variable], exact=True)
        return page.locator("[data-variable]", has=heading).locator("button")

    def check(evidence):
        for variable in range(len(names)):
            joint = enumerated(network, variable, evidence)
            shown = buttons(variable).evaluate_all("all => all.map(one => +one.dataset.share)")
            expected = joint / (joint.sum() or float("nan"))
            assert shown == pytest.approx(expected, abs=1e-9, nan_ok=True)

    evidence = random_question(network, seed)[1] | {0: {0}}
    for variable, states in evidence.items():
        for state in states:
            buttons(variable).nth(state).click()
    check(evidence)
    page.get_by_role("button", name="Clear").click()
    check({})
    assert page.locator("img").count() == 0
