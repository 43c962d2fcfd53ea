"""The manual's examples run, its commands and settings exist, and its links lead somewhere."""

import re
import runpy
import shlex
from pathlib import Path

import pytest
import typer
import yaml

from smhd_core import analyse, load_study
from smhd_core.cli.commands import commands
from smhd_core.datasets.registry import adapter_names, load_adapter
from smhd_core.study.loading import validate
from smhd_core.study.schema import Comparison, Study

PROJECT = Path(__file__).parents[1]
DOCS = PROJECT / "docs"
PAGES = [PROJECT / "README.md", *sorted(DOCS.glob("*.md"))]
REQUIRED = {"name": "a", "dataset": "d", "group": "g", "reference": "r", "outcome": "y"}

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


def everywhere(language):
    return [block for page in PAGES for block in blocks(page, language)]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.M)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@each_page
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
    lines = "".join(everywhere("sh")).replace("\\\n", " ")
    typed = re.findall(r"(?:^|/)smhd (\w.*)", lines, re.M)
    assert len(typed) > 10
    for line in typed:
        name, *arguments = shlex.split(line, comments=True)
        typer.main.get_command(commands).commands[name].make_context(name, arguments)


@pytest.mark.parametrize("block", everywhere("yaml"), ids=range(len(everywhere("yaml"))))
def test_every_setting_is_in_the_schema(block):
    settings = yaml.safe_load(re.sub(r"(?m)^ +\.\.\.$", "", block).replace(": yes", ": 'yes'"))
    if not settings.keys() <= Study.model_fields.keys():
        settings = {"comparisons": [settings]}
    for comparison in settings.get("comparisons", []):
        validate(Comparison, REQUIRED | comparison)
    for dataset in settings.get("datasets", {}).values():
        adapter = dataset.pop("adapter", "csv")
        if adapter in adapter_names():  # the guide's plugin has a test of its own
            assert dataset.keys() <= load_adapter(adapter).model_fields.keys()


def test_the_python_examples_run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("study.yaml").write_text(blocks(DOCS / "study-file.md", "yaml")[0], "utf-8")
    names = {}
    for block in blocks(DOCS / "python.md", "python"):
        exec(block, names)
    assert re.match(r"MDM \d\.\d\d \(", capsys.readouterr().out)

    samples = names["samples"]
    names |= {
        "abundance": names["counts"],
        "group": samples["region"].replace("Coast", "CHN"),
        "outcome": samples["BMI"],
        "cohort": analyse(load_study("study.yaml"), "coast-highland").cohort,
    }
    for page in ("method.md", "published.md", "cohort.md"):
        for block in blocks(DOCS / page, "python"):
            exec(block.replace("run 7", "run 1"), names)

    keys = re.findall(
        r"^\| (`.*?`) \|", (DOCS / "python.md").read_text("utf-8").split("keys")[-1], re.M
    )
    only_sometimes = {"matching", "family", "corrected", "borrowed"}
    documented = set(re.findall(r"\w+", " ".join(keys))) - only_sometimes
    assert len(documented) > 15
    assert documented <= names["results"]["coast-highland"].keys()
