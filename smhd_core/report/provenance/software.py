"""Which software is running."""

import json
import platform
from contextlib import suppress
from functools import cache
from importlib.metadata import PackageNotFoundError, distribution, entry_points

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

from smhd_core.report.provenance.manifest import REQUIREMENTS, Manifest, Software
from smhd_core.software import source_digest

PROJECT = "smhd"


@cache
def running_software() -> Software:
    project = distribution(PROJECT)
    origin = json.loads(project.read_text("direct_url.json") or "{}")
    offering = [entry.dist for entry in entry_points(group="smhd.sections")]
    return Software(
        version=project.version,
        source_sha256=source_digest(*own_packages()),
        commit=origin.get("vcs_info", {}).get("commit_id"),
        python=platform.python_version(),
        platform=f"{platform.system()} {platform.machine()}",
        packages=_dependencies(),
        sections={each.name: each.version for each in offering if each and each.name != PROJECT},
    )


def own_packages() -> set[str]:
    return {entry.module.split(".")[0] for entry in distribution(PROJECT).entry_points}


def how_to_install(manifest: Manifest) -> tuple[str, ...]:
    """How to get the software that made a report, a line at a time."""
    software = manifest.software
    commit = f", commit {software.commit}" if software.commit else ""
    plugins = {each.package for each in manifest.datasets.values()}
    plugins |= {f"{name}=={version}" for name, version in software.sections.items()}
    plugins -= {f"{PROJECT}=={software.version}"}
    return (
        f"Made with smhd {software.version}{commit}, on Python {software.python}.",
        f"That smhd is in the report, as {manifest.wheel}: code that only its authors vouch for."
        if manifest.wheel
        else "smhd is not on PyPI. Get its source from its repository or the report's authors.",
        f"Read the report's {REQUIREMENTS}, then run in its folder, in a new environment:",
        f"    pip install -r {REQUIREMENTS} {manifest.wheel or 'FOLDER_OF_SMHD'}",
        *(f"Also install the plugin {plugin}." for plugin in sorted(plugins)),
    )


def requirements(manifest: Manifest) -> str:
    """The packages in the form that `pip install -r` takes."""
    pins = [f"{name}=={version}\n" for name, version in manifest.software.packages.items()]
    return "".join([*(f"# {line}\n" for line in how_to_install(manifest)), *pins])


def _dependencies() -> dict[str, str]:
    versions, seen, pending = {}, set(), [(PROJECT, "")]
    while pending:
        name, extra = wanted = pending.pop()
        if wanted in seen:
            continue
        seen.add(wanted)
        with suppress(PackageNotFoundError):
            metadata = distribution(name).metadata
            versions[name] = Version(metadata["Version"]).public
            for needed in map(Requirement, metadata.get_all("Requires-Dist", [])):
                if needed.marker is None or needed.marker.evaluate({"extra": extra}):
                    package = canonicalize_name(needed.name)
                    pending.extend((package, option) for option in ("", *needed.extras))
    return {name: versions[name] for name in sorted(versions) if name != PROJECT}
