"""Binding the pages with Jupyter Book."""

import errno
import os
import re
import shutil
import subprocess
import sys
from fnmatch import fnmatch
from html import escape
from pathlib import Path

import yaml

from smhd_core.errors import InputError
from smhd_core.report.rendering.markup import BOOK, SHIPPED, as_markdown
from smhd_core.report.rendering.outline import Outline

# Fewer garbage collections suit a short process whose objects all live to its end.
_COMMAND = "import gc; gc.set_threshold(100_000); from jupyter_book.cli.main import main; main()"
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


def bind(outline: Outline, source: Path, site: Path, *, title: str, banner: str) -> None:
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
    build = subprocess.run(
        [sys.executable, "-P", "-c", _COMMAND, "build", str(source), "-q", "-W", "--keep-going"],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
        check=False,
    )
    if build.returncode and shutil.disk_usage(source).free < _NEXT_TO_NO_BYTES:
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
    if build.returncode:
        raise InputError(f"The report's pages could not be bound.\n{_causes(build, outline)}")
    built = source / "_build" / "html"
    for made in (file.relative_to(built) for file in list(built.rglob("*")) if file.is_file()):
        if not any(fnmatch(part, pattern) for part in made.parts for pattern in _NEVER_REQUESTED):
            (site / made).parent.mkdir(parents=True, exist_ok=True)
            (built / made).replace(site / made)
    (site / ".nojekyll").touch()  # or GitHub Pages leaves out _static


def _causes(build: subprocess.CompletedProcess[str], outline: Outline) -> str:
    places = {page: f"Page {file.name!r}" for page, file in outline.pages.items()}
    for name, page in outline.comparisons.items():
        places[page] = f"Comparison {name!r}"
        for addition, file in outline.additions[name].items():
            places[addition] = f"Comparison {name!r}, notebook {file.name!r}"
    log = re.sub(r"\x1b\[[\d;]*m", "", build.stdout)
    causes = [
        f"{places.get(page, page or 'Book')}: {text}" for page, text in _COMPLAINT.findall(log)
    ]
    return "\n".join(dict.fromkeys(causes)) or log[-2000:]
