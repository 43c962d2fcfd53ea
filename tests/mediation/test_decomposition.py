import json

import numpy as np
import pandas as pd
import pytest

from smhd_core import decompose
from smhd_core.errors import InputError
from tests.mediation.calibrated.studies import study

MADE = study()
HIGH = MADE.outcome >= 1


def run(outcome, made=MADE, **settings):
    return decompose(made.abundance, made.group, outcome, reference=0, **settings)


@pytest.mark.parametrize(
    "outcome, event",
    [
        (HIGH.astype(int), None),
        (HIGH.astype("boolean"), None),
        (HIGH.map({True: "ill", False: "well"}), "ill"),
        (HIGH.map({True: "ill", False: "well"}).astype("category"), "ill"),
        (2 - HIGH, 1),
        (~HIGH, False),
        (MADE.outcome, {"at_least": 1}),
    ],
)
def test_every_way_to_name_an_event_gives_one_result(outcome, event):
    assert run(outcome, event=event) == run(HIGH)


def test_the_result_says_that_it_is_binary_and_has_no_split_estimate():
    result = json.loads(json.dumps(run(HIGH).to_dict(), allow_nan=False))
    assert result["binary"] is True
    assert result["published"] is None


@pytest.mark.parametrize(
    "outcome, settings, message",
    [
        (HIGH, {"inference": "published"}, "does not cover a binary outcome"),
        (HIGH.map({True: "ill", False: "well"}), {}, "name one as the `event`"),
        (HIGH.map({True: "ill", False: "well"}), {"event": "il"}, "Did you mean 'ill'"),
        (MADE.outcome, {"event": {"at_least": 99}}, "holds for no sample"),
        (MADE.outcome, {"event": {"atleast": 1}}, "at_least"),
        (MADE.outcome.mask(MADE.outcome > 3), {"event": {"at_least": 1}}, "missing"),
        (pd.Series(np.where(MADE.outcome > 3, None, HIGH)), {"event": True}, "missing"),
    ],
)
def test_mistakes_are_named(outcome, settings, message):
    with pytest.raises(InputError, match=message):
        run(outcome, **settings)


def test_the_published_procedure_runs_only_on_request():
    result = run(MADE.outcome)
    assert (result.binary, result.published) == (False, None)
    assert "only under `inference: published`" in result.why_no_published
    both = run(MADE.outcome, inference="published", splits=2, permutations=19)
    assert list(both.published.taxa) == list(MADE.abundance)
    assert both.calibrated == result.calibrated
