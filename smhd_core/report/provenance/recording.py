"""Writes down what a report was made from."""

from collections.abc import Collection, Iterable, Mapping
from datetime import UTC, datetime
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any

from smhd_core.analysis import Analysis
from smhd_core.datasets.registry import GROUP, open_datasets
from smhd_core.lending.borrowing import origins_of
from smhd_core.report.provenance.bundling import on_bundled_data
from smhd_core.report.provenance.files import checksums, write_json, write_text, write_yaml
from smhd_core.report.provenance.manifest import (
    DATA,
    MANIFEST,
    POOLED,
    REQUIREMENTS,
    STUDY,
    DatasetRecord,
    Manifest,
    results_path,
)
from smhd_core.report.provenance.resolving import given_locations, resolve, withhold_ids
from smhd_core.report.provenance.software import PROJECT, requirements, running_software
from smhd_core.report.provenance.wheel import own_wheel
from smhd_core.source import Source
from smhd_core.study.schema import Study
from smhd_core.synthesis.pooling import pooled_results
from smhd_core.table import Table


def describe(study: Study, analyses: Mapping[str, Analysis], *, bundled: bool = False) -> Manifest:
    adapters = open_datasets(study)
    resolved = resolve(study, adapters)
    partly_withheld = set() if bundled else withhold_ids(resolved, adapters)
    datasets = {
        name: _dataset(
            settings["adapter"],
            tables_read(analyses.values(), name),
            public=adapters[name].public and name not in partly_withheld,
            from_copies=adapters[name].public and bool(given_locations(adapters[name])),
        )
        for name, settings in resolved["datasets"].items()
    }
    return Manifest(
        created=datetime.now(UTC).date(),
        study=resolved,
        seed=study.seed,
        datasets=datasets,
        software=running_software(),
        bundled=bundled,
        lent=lent_files(analyses.values()),
        wheel=f"{PROJECT}-{running_software().version}-py3-none-any.whl",
    )


def write_records(manifest: Manifest, analyses: Mapping[str, Analysis], site: Path) -> None:
    write_json(site / MANIFEST, manifest.model_dump(mode="json"))
    write_text(site / REQUIREMENTS, requirements(manifest))
    write_yaml(site / STUDY, manifest.study)
    if manifest.bundled:
        write_yaml(site / DATA / STUDY, on_bundled_data(manifest.study))
    if manifest.wheel and manifest.software.source_sha256 == running_software().source_sha256:
        (site / manifest.wheel).write_bytes(own_wheel())
    for name, result in result_files(analyses).items():
        write_json(site / name, result)


def result_files(analyses: Mapping[str, Analysis]) -> dict[str, Any]:
    """All of a report's numbers, by the path of the file that holds them."""
    files = {results_path(name): analysis.to_dict() for name, analysis in analyses.items()}
    pooled = pooled_results(analyses.values())
    return {**files, POOLED: pooled} if pooled else files


def seal(manifest: Manifest, site: Path) -> None:
    """Add the checksums of the finished report's files to its manifest."""
    files = {name: sha for name, sha in checksums(site).items() if name != MANIFEST}
    sealed = Manifest(**{**dict(manifest), "files": files})
    write_json(site / MANIFEST, sealed.model_dump(mode="json"))


def tables_read(analyses: Collection[Analysis], dataset: str) -> list[Table]:
    """Of one dataset: for the comparisons that are made in it, and for those that it lends to."""
    own = [each for each in analyses if each.settings.dataset == dataset]
    lent = (o.read for each in analyses for o in origins_of(each) if o.name == dataset)
    return [*(each.cohort.table for each in own), *filter(None, lent)]


def lent_files(analyses: Iterable[Analysis]) -> tuple[Source, ...]:
    return tuple(dict.fromkeys(o.file for each in analyses for o in origins_of(each) if o.file))


def inputs_of(tables: Iterable[Table]) -> tuple[Source, ...]:
    sources = (source for table in tables for source in (*table.samples.sources, *table.sources))
    return tuple(dict.fromkeys(sources))


def _dataset(
    adapter: str, tables: list[Table], *, public: bool, from_copies: bool
) -> DatasetRecord:
    samples, package = tables[0].samples, entry_points(group=GROUP)[adapter].dist
    return DatasetRecord(
        adapter=adapter,
        package=f"{package.name}=={package.version}" if package else "unknown",
        description=samples.description,
        citation=samples.citation,
        body_site=samples.body_site if len({t.samples.body_site for t in tables}) == 1 else "",
        simulated=samples.simulated,
        public=public,
        inputs=inputs_of(tables),
        from_copies=from_copies,
    )
