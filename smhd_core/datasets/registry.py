"""Adapters by name. Built-in ones and plugins alike are found through their entry points."""

from collections.abc import Mapping
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from inspect import isabstract
from pathlib import Path
from typing import Any

from smhd_core.adapter import Adapter
from smhd_core.errors import InputError, concerning, listing, unknown
from smhd_core.study.loading import validate
from smhd_core.study.schema import Study
from smhd_core.study.settings import DataFile, Settings

GROUP = "smhd.adapters"
PLAIN_TABLE = "csv"  # reads what identifies itself as nothing else


class _Abundance(Settings):
    abundance: DataFile


def adapter_names() -> list[str]:
    return sorted({entry.name for entry in _entries()})


def load_adapter(name: str) -> type[Adapter]:
    entry = _entry(name)
    try:
        adapter = entry.load()
    except (Exception, SystemExit) as error:
        raise _broken(entry, f"{type(error).__name__}: {error}") from error
    if not (isinstance(adapter, type) and issubclass(adapter, Adapter)):
        raise _broken(entry, f"{entry.value} is not a subclass of smhd_core.adapter.Adapter")
    if isabstract(adapter):
        raise _broken(entry, f"it does not define {listing(sorted(adapter.__abstractmethods__))}")
    return adapter


def detect(path: Path) -> str:
    """The name of the adapter whose format the file identifies itself as."""
    claims = [name for name in adapter_names() if _recognises(name, path)]
    if len(claims) > 1:
        raise InputError(
            f"Several adapters can read {path.name}: {listing(claims)}. Name one as `adapter`."
        )
    return claims[0] if claims else PLAIN_TABLE


def open_dataset(study: Study, name: str) -> Adapter:
    """The adapter of one of a study's datasets, with its settings checked. No data is loaded."""
    if name not in study.datasets:
        raise unknown("dataset", name, study.datasets)
    dataset = study.datasets[name]
    settings = dict(dataset.model_extra or {})
    return _open(dataset.adapter, settings, study.folder, f"datasets > {name}")[1]


def open_datasets(study: Study) -> dict[str, Adapter]:
    """The adapters of the datasets that a comparison uses, or borrows from."""
    used = dict.fromkeys(name for each in study.comparisons for name in study.datasets_of(each))
    return {name: open_dataset(study, name) for name in used}


def open_files(settings: Mapping[str, Any], adapter: str | None = None) -> tuple[str, Adapter]:
    """The name of the adapter for files outside any study, and that adapter. None is unset."""
    return _open(adapter, {k: v for k, v in settings.items() if v is not None}, Path(), "")


def _open(name: str | None, settings: dict[str, Any], folder: Path, at: str) -> tuple[str, Adapter]:
    name = name or detect(_abundance(settings, folder, at))
    with concerning(f"{at} > adapter" if at else "adapter"):
        adapter = load_adapter(name)
    return name, validate(adapter, settings, folder=folder, at=at)


def _abundance(settings: dict[str, Any], folder: Path, at: str) -> Path:
    if "abundance" not in settings:
        raise InputError(
            f"{at}: Give an `abundance` file, or name an `adapter`: "
            f"{listing(adapter_names(), most=30)}."
        )
    return validate(
        _Abundance, {"abundance": settings["abundance"]}, folder=folder, at=at
    ).abundance


@cache
def _entries() -> tuple[EntryPoint, ...]:
    return tuple(entry_points(group=GROUP))


def _entry(name: str) -> EntryPoint:
    entries = [entry for entry in _entries() if entry.name == name]
    if not entries:
        raise unknown("adapter", name, adapter_names())
    if len({entry.value for entry in entries}) > 1:
        raise InputError(
            f"Several packages offer an adapter named {name!r}: "
            f"{listing(sorted(map(_package, entries)))}. Uninstall all but one."
        )
    return entries[0]


def _recognises(name: str, path: Path) -> bool:
    # An adapter that is broken, or trips over another's format, must not stop the others.
    # Each claimant of a shared name is asked, so that the clash is reported if it matters.
    for entry in _entries():
        try:
            if entry.name == name and entry.load().recognises(path):
                return True
        except (Exception, SystemExit):
            continue
    return False


def _package(entry: EntryPoint) -> str:
    return entry.dist.name if entry.dist else entry.module


def _broken(entry: EntryPoint, cause: str) -> InputError:
    return InputError(
        f"The adapter {entry.name!r} of the package {_package(entry)!r} cannot be loaded "
        f"({cause}). Update or reinstall that package."
    )
