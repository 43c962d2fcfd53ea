"""Digests of code, so that no result outlives the code that computed it."""

import re
import sys
from collections.abc import Iterator
from functools import cache
from hashlib import sha256
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

CORE = "smhd_core"
_NUMERICAL_PACKAGES = ("numba", "numpy", "pandas", "scipy", "statsmodels")
_IMPORT = re.compile(rb"^[ \t]*(?:from[ \t]+(\w+)|import[ \t]+([\w., \t]+))", re.MULTILINE)


def source_digest(*packages: str) -> str:
    """SHA-256 of the packages' Python files: the same for a checkout and a wheel, on any system."""
    digest = sha256()
    for spec in filter(None, map(find_spec, sorted(packages))):
        for folder in map(Path, spec.submodule_search_locations or ()):
            for name in sorted(path.relative_to(folder).parts for path in folder.rglob("*.py")):
                if "shipped" not in name:  # the templates, which only a wheel keeps here
                    source = folder.joinpath(*name).read_bytes().replace(b"\r\n", b"\n")
                    digest.update(sha256("/".join(name).encode() + source).digest())
    return digest.hexdigest()


@cache
def software() -> dict[str, str]:
    """All that a number depends on beside its data and settings. Workers must have the same."""
    return {
        "smhd's source": source_digest(CORE)[:16],
        "Python": "{}.{}".format(*sys.version_info),
        **{package: version(package) for package in _NUMERICAL_PACKAGES},
    }


@cache
def fingerprint(package: str) -> str:
    """A digest of the core, of a package's own files, and of the packages that it imports."""
    digest = sha256(repr(software()).encode())
    seen, pending = {CORE, *_NUMERICAL_PACKAGES, *sys.stdlib_module_names}, [package]
    while pending:
        if (name := pending.pop()) in seen:
            continue
        seen.add(name)
        for file in _files(name, whole=name == package):
            status = file.stat()
            if file.suffix == ".py" and (name == package or not _is_installed(file)):
                digest.update(source := file.read_bytes())
                pending += _imported(source)
            else:  # a data file, or an installed library, whose dates change with an upgrade
                digest.update(f"{file.name} {status.st_size} {status.st_mtime_ns}".encode())
    return digest.hexdigest()


def _files(name: str, whole: bool) -> list[Path]:
    spec = getattr(sys.modules[name], "__spec__", None) if name in sys.modules else find_spec(name)
    origin = spec.origin if spec else getattr(sys.modules.get(name), "__file__", None)
    own = [Path(origin)] if origin and Path(origin).is_file() else []
    if not (spec and spec.submodule_search_locations) or (
        own and not whole and _is_installed(own[0])
    ):
        return own
    files = (file for folder in spec.submodule_search_locations for file in Path(folder).rglob("*"))
    return sorted(file for file in files if "__pycache__" not in file.parts and file.is_file())


def _is_installed(file: Path) -> bool:
    return not {"site-packages", "dist-packages"}.isdisjoint(file.parts)


def _imported(source: bytes) -> Iterator[str]:
    for module, modules in _IMPORT.findall(source):
        yield from re.findall(r"(?:^|,)\s*(\w+)", (module or modules).decode())
