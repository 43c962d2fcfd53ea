"""What holds for every figure."""

import re
import subprocess
import sys
from dataclasses import replace
from functools import cache
from io import BytesIO

import matplotlib
import numpy as np
import pytest
from PIL import Image

from smhd_core.cohort.result import Screened
from smhd_core.figures.chart import Chart
from smhd_core.figures.palette import group_colours
from smhd_core.figures.plot import render, styled
from smhd_core.mediation.result import Estimate
from smhd_core.overview.gallery import study_plots
from smhd_core.sections.community.figures import ordination
from tests.figures import studies
from tests.figures.drawn import collisions, svg_words, texts, words
from tests.figures.studies import HOSTILE, calling, demo, every_plot


def hostile():
    analysis = studies.with_taxa(demo(), lambda name: f"{HOSTILE} {name}")
    analysis = studies.with_groups(analysis, HOSTILE, "$")
    analysis = studies.in_terms(analysis, term=HOSTILE, unit="$\\x$")
    analysis = studies.with_cohort(analysis, screening=(Screened(HOSTILE, None, False, HOSTILE),))
    return every_plot(analysis, calling(analysis, "other"))


def degenerate():
    nothing, unbounded = Estimate(0, 0, 0, 0), Estimate(1, np.inf, -np.inf, np.inf)
    analysis = studies.with_outcome(demo(), np.full(len(demo().cohort.analysed.group), 7))
    taxa = replace(analysis.cohort.taxa, shares=0 * analysis.cohort.taxa.shares)
    balance = (replace(analysis.cohort.balance[0], smd_before=np.inf),)
    analysis = studies.with_cohort(analysis, taxa=taxa, balance=balance)
    part = replace(analysis.decomposition.calibrated.taxa[0], mdm=nothing, slope=unbounded)
    return every_plot(studies.with_calibrated(analysis, mdm=nothing, rdm=unbounded, taxa=(part,)))


STUDIES = {
    "demo": lambda: every_plot(demo(), calling(demo(), "other", [1], range(10))),
    "long names": lambda: every_plot(*studies.long_names()),
    "seven with long names": lambda: study_plots(studies.long_names(7)),
    "78 comparisons": lambda: study_plots(studies.countries(13)),
    "750 taxa": lambda: every_plot(*studies.wide()),
    "binary": lambda: every_plot(studies.binary(demo())),
    "tiny units": lambda: every_plot(studies.in_units(demo(), 1e-9)),
    "large units": lambda: every_plot(studies.in_units(demo(), 1e5)),
    "hostile": hostile,
    "degenerate": degenerate,
}


@cache
def plots(study):
    return STUDIES[study]()


@pytest.mark.slow
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("study", STUDIES)
def test_no_text_is_clipped_or_overlaps(study):
    found = {name: collisions(plot) for name, plot in plots(study).items()}
    assert found == {name: [] for name in found}


@styled()
def test_collisions_are_noticed():
    chart = Chart()
    chart.panels(1, 1, xticks=[], yticks=[])
    for x, text in ((0.15, "first"), (0.16, "second"), (0.99, "too far")):
        chart.figure.text(x, 0.5, text)
    assert collisions(chart.finish("bad", "", "")) == ["too far", ("first", "second")]


@pytest.mark.slow
def test_figures_of_750_taxa_fit_a_page_and_name_the_mediators_and_the_largest_parts():
    made, parts = plots("750 taxa"), studies.wide()[0].decomposition.calibrated.taxa
    for plot in made.values():
        assert plot.figure.get_figheight() < 10 and len(texts(plot)) < 250
    largest = max(parts, key=lambda part: abs(part.mdm.estimate))
    named = [part.taxon for part in parts if part.mediator or part is largest]
    assert {name.replace("_", " ") for name in named} <= set(words(made["taxa"])) & set(
        words(made["shift-slope"])
    )
    assert "Of the 750 taxa tested, 4 are called mediators." in made["taxa"].caption


def test_every_figure_is_made_with_its_words_and_marked_as_simulated():
    assert set(plots("demo")) == {
        *("flow", "screening", "propensity", "balance", "outcome", "alpha", "depth", "pcoa"),
        *(
            "diagram",
            "measures",
            "splits",
            "taxa",
            "abundance",
            "composition",
            "shift-slope",
            "association",
        ),
        *("confounding", "choices", "batches", "fit"),
        *("overview", "joint-forest", "directions", "overlap", "tree"),
    }
    for plot in plots("demo").values():
        assert "Simulated data" in words(plot)
        assert plot.caption.endswith(".") and plot.alt.endswith(".")


def test_figures_that_do_not_apply_are_left_out_and_real_data_is_unmarked():
    table = demo().cohort.table
    samples = replace(table.samples, simulated=False)
    table = replace(table, kind="pathways", samples=samples, taxonomy=table.taxonomy[[]])
    analysis = replace(
        studies.with_cohort(demo(), matching=None, balance=(), screening=(), table=table),
        community=replace(demo().community, equal_depth=None),
        decomposition=replace(demo().decomposition, inference="calibrated"),
        robustness=replace(demo().robustness, choices=()),  # they are named when they are run
    )
    made = every_plot(analysis)
    assert set(plots("demo")) - set(made) == {
        *("screening", "propensity", "balance", "depth", "splits"),
        *("joint-forest", "directions", "overlap", "tree"),
    }
    for plot in made.values():
        assert not re.search("Simulated|[Tt]ax(a|on)", " ".join([*words(plot), plot.caption]))
        assert all(text.get_style() == "normal" for text in texts(plot))


@pytest.mark.slow
@pytest.mark.filterwarnings("error")
def test_users_text_stays_text(caplog):
    shown = {name: svg_words(plot) for name, plot in plots("hostile").items()}
    assert "_$x^$ <script>alert(1)</script> \\frac 50% a b 中国" in shown["pcoa"]
    assert "$\\x$" in shown["taxa"]
    assert render(plots("hostile")["pcoa"], "png").startswith(b"\x89PNG")
    assert not caplog.records


def test_files_are_the_same_under_any_settings_and_hold_no_metadata():
    before = dict(matplotlib.rcParams.copy())
    with matplotlib.rc_context({"text.usetex": True, "font.size": 30, "savefig.bbox": "tight"}):
        again = ordination(demo().cohort, demo().community, group_colours([demo().cohort]))
        files = {format: render(again, format) for format in ("png", "svg")}
        assert matplotlib.rcParams["font.size"] == 30
    assert files == {format: render(plots("demo")["pcoa"], format) for format in ("svg", "png")}
    assert b"<metadata" not in files["svg"]
    assert set(Image.open(BytesIO(files["png"])).info) == {"dpi"}
    assert dict(matplotlib.rcParams.copy()) == before


def test_words_need_no_matplotlib_and_figures_no_pyplot():
    program = (
        "import sys, smhd_core.overview.consensus, smhd_core.figures.palette\n"
        "assert 'matplotlib' not in sys.modules\n"
        "import smhd_core.overview.gallery\n"
        "assert 'matplotlib.pyplot' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", program], check=True)
