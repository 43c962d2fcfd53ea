from dataclasses import replace
from io import BytesIO

import pandas as pd
import pytest

from smhd_core.sections.decomposition import methods as decomposition_methods
from smhd_core.sections.decomposition import tables
from smhd_core.sections.decomposition.taxon_figures import taxon_forest
from tests.figures.studies import binary, demo


def test_a_logistic_slope_is_shown_in_log_odds_and_its_part_in_points():
    analysis = binary(demo())
    decomposition = replace(analysis.decomposition, outcome=analysis.cohort.outcome)
    analysis = replace(analysis, decomposition=decomposition)
    parts = analysis.decomposition.calibrated.taxa
    shown = pd.read_csv(BytesIO(tables.taxa_table(analysis).to_csv()))
    assert sorted(shown["Slope"]) == pytest.approx(
        sorted(part.slope.estimate for part in parts), rel=1e-3
    )
    assert sorted(shown["Part of MDM"]) == pytest.approx(
        sorted(100 * part.mdm.estimate for part in parts), rel=1e-3
    )
    assert "that of the log odds of BMI above 27" in taxon_forest(analysis).caption
    assert "logistic model" in decomposition_methods.estimator(analysis)
