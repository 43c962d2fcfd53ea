"""Packs the running smhd as a wheel, so that a report can be recomputed years later.

The format is at https://packaging.python.org/specifications/binary-distribution-format/. An
installed smhd has no pyproject.toml to build from, so its own files are zipped.
"""

from base64 import urlsafe_b64encode
from collections.abc import Iterator
from functools import cache
from hashlib import sha256
from importlib.metadata import distribution
from importlib.resources import files
from io import BytesIO
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from smhd_core.report.provenance.software import PROJECT, own_packages
from smhd_core.report.rendering.markup import SHIPPED

# A checkout may also hold its owner's data and results, which must stay behind.
_SOURCE = {".css", ".html", ".js", ".md", ".py", ".typed", ".yaml", ".yml"}
_HEADERS = ("Name", "Version", "Requires-Python", "Requires-Dist", "Provides-Extra")
_WHEEL = "Wheel-Version: 1.0\nGenerator: smhd\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


@cache
def own_wheel() -> bytes:
    """The same bytes for the same source: they hold no date, path or user."""
    project = distribution(PROJECT)
    info = f"{PROJECT}-{project.version}.dist-info"
    headers = (f"{key}: {text}\n" for key in _HEADERS for text in project.metadata.get_all(key, []))
    texts = dict(sorted(_sources())) | {
        f"{info}/METADATA": "".join(["Metadata-Version: 2.1\n", *headers]),
        f"{info}/WHEEL": _WHEEL,
    }
    for name in ("entry_points.txt", "licenses/LICENSE"):
        texts[f"{info}/{name}"] = project.read_text(name) or ""
    members = {name: text.encode() for name, text in texts.items()}
    record = [f"{name},sha256={_digest(data)},{len(data)}\n" for name, data in members.items()]
    members[f"{info}/RECORD"] = "".join([*record, f"{info}/RECORD,,\n"]).encode()
    with ZipFile(packed := BytesIO(), "w") as wheel:
        for name, data in members.items():
            wheel.writestr(ZipInfo(name), data, ZIP_DEFLATED)
    return packed.getvalue()


def _sources() -> Iterator[tuple[str, str]]:
    places = {package: Path(str(files(package))) for package in own_packages()}
    for name in ("book", "templates", "_config.yml"):
        places[f"smhd_core/report/shipped/{name}"] = SHIPPED / name
    for name, place in places.items():
        for file in (place, *place.rglob("*")):
            within = file.relative_to(place)
            if file.suffix in _SOURCE and not any(part[0] == "." for part in within.parts):
                yield Path(name, within).as_posix(), file.read_text("utf-8")


def _digest(data: bytes) -> str:
    return urlsafe_b64encode(sha256(data).digest()).decode().rstrip("=")
