"""Binding the pages with Jupyter Book."""

import errno
import os
import re
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from fnmatch import fnmatch
from html import escape
from pathlib import Path
from subprocess import PIPE, STDOUT, Popen

import yaml

from smhd_core.errors import InputError
from smhd_core.report.rendering.markup import BOOK, SHIPPED, as_markdown
from smhd_core.report.rendering.outline import Outline

_PYTHON = [sys.executable, "-P", "-X", "utf8"]  # and not in Windows' code page
_COMPLAINT = re.compile(
    r"^(?:.*[/\\]([\w-]+)\.\w+(?::\d*)*: )?(?:WARNING|ERROR|CRITICAL): (.*)", re.M
)
_NEVER_REQUESTED = ["*.map", "*.mo", "*.po", "*.inv", ".buildinfo", "webpack-macros.html"]
_NEVER_REQUESTED += ["_sources", "locales"]
_NEXT_TO_NO_BYTES = 8 * 2**20


def add_authors_pages(outline: Outline, source: Path) -> None:
    for page, file in outline.pages.items():
        try:
            text = file.read_text("utf-8-sig")
        except UnicodeDecodeError as error:
            raise InputError(f"pages: Save {file.name!r} as UTF-8 text.") from error
        has_title = re.search(r"^(# |=+\s*$)", text, re.M)
        title = "" if has_title else f"# {as_markdown(file.stem)}\n\n"
        (source / f"{page}.md").write_text(title + text, "utf-8")


@contextmanager
def waiting_binder() -> Iterator[Popen[bytes]]:
    """Jupyter Book, which loads while the pages are written. It binds one book."""
    command = [*_PYTHON, "-m", "smhd_core.report.rendering.binder"]
    with Popen(command, stdin=PIPE, stdout=PIPE, stderr=STDOUT) as binder:
        try:
            yield binder
        finally:
            binder.kill()


def bind(
    binder: Popen[bytes], outline: Outline, source: Path, site: Path, *, title: str, banner: str
) -> None:
    """Build the pages in `source` into `site`. A warning fails the build."""
    origins = {**outline.pages}
    for additions in outline.additions.values():
        origins.update(additions)
    config = yaml.safe_load((SHIPPED / "_config.yml").read_text("utf-8"))
    config["title"] = title
    config["sphinx"]["config"]["html_theme_options"]["announcement"] = escape(banner)
    config["sphinx"]["config"]["smhd_pages"] = outline.in_order()
    config["sphinx"]["config"]["smhd_origins"] = {
        page: str(file.parent) for page, file in origins.items()
    }
    for name, settings in {"_config.yml": config, "_toc.yml": outline.contents()}.items():
        (source / name).write_text(yaml.safe_dump(settings, allow_unicode=True), "utf-8")
    for folder in ("_static", "_templates"):
        (source / folder).mkdir()
        for file in (BOOK / folder).iterdir():
            shutil.copyfile(file, source / folder / file.name)
    log = binder.communicate(os.fsencode(source))[0].decode(errors="replace")
    if binder.returncode and shutil.disk_usage(source).free < _NEXT_TO_NO_BYTES:
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
    if binder.returncode:
        raise InputError(f"The report's pages could not be bound.\n{_causes(log, outline)}")
    built = source / "_build" / "html"
    for made in (file.relative_to(built) for file in list(built.rglob("*")) if file.is_file()):
        if not any(fnmatch(part, pattern) for part in made.parts for pattern in _NEVER_REQUESTED):
            (site / made).parent.mkdir(parents=True, exist_ok=True)
            (built / made).replace(site / made)
    (site / ".nojekyll").touch()  # or GitHub Pages leaves out _static


def _causes(output: str, outline: Outline) -> str:
    places = {page: f"Page {file.name!r}" for page, file in outline.pages.items()}
    for name, page in outline.comparisons.items():
        places[page] = f"Comparison {name!r}"
        for addition, file in outline.additions[name].items():
            places[addition] = f"Comparison {name!r}, notebook {file.name!r}"
    log = re.sub(r"\x1b\[[\d;]*m", "", output.replace("\r\n", "\n"))
    causes = [
        f"{places.get(page, page or 'Book')}: {text}" for page, text in _COMPLAINT.findall(log)
    ]
    return "\n".join(dict.fromkeys(causes)) or log[-2000:]
