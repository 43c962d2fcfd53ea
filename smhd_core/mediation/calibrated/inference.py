"""From observations to the calibrated result."""

import numpy as np

from smhd_core.mediation.calibrated.binary import fit_binary
from smhd_core.mediation.calibrated.choice import require_size
from smhd_core.mediation.calibrated.continuous import fit_continuous
from smhd_core.mediation.calibrated.fit import Fit, Measures
from smhd_core.mediation.calibrated.intervals import LEVEL, fieller, product_intervals, t_intervals
from smhd_core.mediation.calibrated.mediators import q_values
from smhd_core.mediation.calibrated.sampling import Sampling
from smhd_core.mediation.observations import Observations
from smhd_core.mediation.result import Calibrated, TaxonPart, Tests
from smhd_core.study.inference import Estimator


def measures(data: Observations, *, estimator: Estimator = "auto") -> Measures:
    """ODM, MDM and RDM as `calibrated` gives them, without the cost of taxa and tests."""
    return _fit(data, estimator).measures


def calibrated(data: Observations, *, estimator: Estimator = "auto") -> Calibrated:
    """The decomposition, its tests and each taxon's part. Nothing is drawn at random."""
    fit = _fit(data, estimator)
    q = q_values(fit.data, fit.shifts, fit.slopes)
    # Simes's test: either one taxon stands out, or many add up. No taxon is called without it.
    smaller, larger = sorted([float(q.min()), fit.omd])
    cmd = min(2 * smaller, larger)
    overall = fit.measures
    return Calibrated(
        odm=overall.odm,
        mdm=overall.mdm,
        rdm=overall.rdm,
        crude=fit.crude(),
        share=fieller(overall.mdm, overall.odm, overall.rdm),
        tests=Tests(omd=fit.omd, cmd=cmd),
        taxa=_parts(fit, np.maximum(q, cmd).tolist()),
        estimator=overall.estimator,
    )


def _fit(data: Observations, estimator: Estimator) -> Fit:
    sampling = Sampling.of(data)
    require_size(data, sampling)
    return (fit_binary if data.binary else fit_continuous)(data, sampling, estimator)


def _parts(fit: Fit, q: list[float]) -> tuple[TaxonPart, ...]:
    multipliers, slopes = fit.factors()
    paths = product_intervals(multipliers, slopes), t_intervals(fit.shifts), t_intervals(slopes)
    return tuple(map(TaxonPart, fit.data.taxa, *paths, q, [value <= LEVEL for value in q]))
