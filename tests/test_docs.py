"""The manual builds, its examples run, its settings exist, and its links lead somewhere."""

import json
import re
import runpy
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import typer
import yaml

import smhd_core
from smhd_core.cli.commands import commands
from smhd_core.datasets.registry import load_adapter
from smhd_core.study.loading import validate
from smhd_core.study.schema import Comparison, Study
from tests.journeys.clinic import COUNTS, SHEET, analyze, numbers, save, smhd

PROJECT = Path(__file__).parents[1]
DOCS = PROJECT / "docs"
PAGES = [PROJECT / "README.md", *sorted(DOCS.glob("*.md"))]
REQUIRED = {"name": "a", "dataset": "d", "group": "g", "reference": "r", "outcome": "y"}


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


def everywhere(language):
    return [block for page in PAGES for block in blocks(page, language)]


def commands_in(block):
    lines = re.findall(r"(?:^|/)smhd (\w.*)", block.replace("\\\n", " "), re.M)
    return [shlex.split(line, comments=True) for line in lines]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.M)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [*PAGES, PROJECT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"`[^`\n]*`", "code", page.read_text("utf-8"))
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", prose):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text("utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


def test_the_settings_page_is_that_of_the_schema():
    written = runpy.run_path(str(DOCS / "write_settings.py"))["page"]()
    assert (DOCS / "study-file.md").read_text("utf-8") == written, "run docs/write_settings.py"


def test_every_command_is_understood():
    typed = [command for block in everywhere("sh") for command in commands_in(block)]
    assert len(typed) > 10
    for name, *arguments in typed:
        typer.main.get_command(commands).commands[name].make_context(name, arguments)


@pytest.mark.parametrize("block", everywhere("yaml"), ids=range(len(everywhere("yaml"))))
def test_every_setting_is_in_the_schema(block):
    settings = yaml.safe_load(re.sub(r"(?m)^ +\.\.\.$", "", block).replace(": yes", ": 'yes'"))
    if not settings.keys() <= Study.model_fields.keys():
        settings = {"comparisons": [settings]}
    for comparison in settings.get("comparisons", []):
        validate(Comparison, REQUIRED | comparison)
    for dataset in settings.get("datasets", {}).values():
        adapter = load_adapter(dataset.pop("adapter", "csv"))
        assert dataset.keys() <= adapter.model_fields.keys()


class Reader:
    """Follows pages in the working folder, skipping a block after `<!-- not run: why -->`.

    A `text` block is part of what the last command printed. A `yaml` block is handed to `edit`.
    """

    def __init__(self, edit):
        self.edit, self.runs, self.names = edit, {}, {}

    def follow(self, page):
        text = (DOCS / f"{page}.md").read_text("utf-8")
        fenced = re.findall(r"^(<!-- not run: .*?-->\n)?```(\S+)\n(.*?)^```", text, re.M | re.S)
        for skipped, language, block in fenced:
            match None if skipped else language:
                case "yaml":
                    self.edit(page, block)
                case "sh":
                    for name, *arguments in commands_in(block):
                        self.type(name, arguments)
                case "text":
                    is_shown = " ".join(block.split()) in " ".join(self.last.out.split())
                    assert is_shown, f"{page}.md must show a part of:\n{self.last.out}"
                case "python":
                    exec(block, self.names)

    def type(self, name, arguments):
        if name != "app":  # it serves until it is stopped, and has tests of its own
            one_core = ["--jobs=1"] * (name in ("analyze", "report", "verify", "power"))
            self.last = self.runs[name] = smhd(name, *arguments, *one_core)
            assert self.last.status == 0, self.last.err + self.last.out


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SMHD_CACHE", str(tmp_path / "cache"))  # a page clears it
    return tmp_path


@pytest.mark.slow
def test_the_first_page_prints_what_it_shows(folder, shared):
    def from_a_mirror(page, block):
        study = yaml.safe_load(block)
        study["datasets"]["survey"]["mirror"] = str(shared / "data/nhanes")
        study["comparisons"][0]["robustness"] = False
        save(folder / block.split()[1], yaml.safe_dump(study))

    reader = Reader(from_a_mirror)
    reader.follow("index")
    assert list(reader.runs) == ["analyze"]


@pytest.mark.slow
def test_a_reader_can_follow_every_other_page(folder, tmp_path_factory):
    def name_the_confounders(page, block):
        if page == "own-data":
            study = folder / "study.yaml"
            edited = study.read_text("utf-8").replace("# adjust:", "adjust:")
            assert block in edited
            save(study, f"{edited}    robustness: false\n    replicates: 20\n")

    save(folder / "taxa.csv", COUNTS.T.rename_axis("species").assign(Blank=3))
    save(folder / "samples.csv", SHEET)
    reader = Reader(name_the_confounders)
    for part in yaml.safe_load((DOCS / "_toc.yml").read_text("utf-8"))["parts"]:
        for chapter in part["chapters"]:
            reader.follow(chapter["file"])

    runs = reader.runs
    assert runs.keys() == {"inspect", "init", "report", "verify", "lend", "power", "cache"}
    lost = "in the abundance table only: 1, such as 'Blank'"
    assert lost in runs["inspect"].out and lost in runs["report"].err
    assert "Verified" in runs["verify"].out
    assert not re.search("GX-0|Blank", (folder / "report/report.html").read_text("utf-8"))
    reported = json.loads((folder / "report/results/main/results.json").read_text("utf-8"))
    clean = numbers(analyze(tmp_path_factory.mktemp("clean")).result)
    assert numbers(reported).expected == clean
    assert numbers(reader.names["numbers"]).expected == clean
    assert numbers(reader.names["result"].to_dict()).expected == clean

    always = (DOCS / "python.md").read_text("utf-8").split("keys")[-1].split("These appear only")[0]
    documented = set(re.findall(r"\w+", " ".join(re.findall(r"^\| (`.*?`) \|", always, re.M))))
    assert len(documented) > 15
    assert documented <= reported.keys()


@pytest.mark.slow
def test_the_book_builds_without_a_warning(tmp_path):
    build = [sys.executable, "-c", "from jupyter_book.cli.main import main; main()", "build"]
    options = ["--warningiserror", "--keep-going", "--quiet", "--path-output", tmp_path]
    done = subprocess.run([*build, DOCS, *options], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    api = (tmp_path / "_build/html/api.html").read_text("utf-8")
    assert [name for name in smhd_core.__all__ if f'id="smhd_core.{name}"' not in api] == []
