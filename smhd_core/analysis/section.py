"""What a section is. Built-in ones and plugins alike are found through their entry points."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from typing import TYPE_CHECKING, Any, ClassVar

from smhd_core.analysis.result import Analysis
from smhd_core.content.blocks import Block, DataTable, Heading, in_context
from smhd_core.content.wording import group_labels
from smhd_core.errors import InputError, concerning, unknown
from smhd_core.runtime import workers
from smhd_core.study.schema import Study

if TYPE_CHECKING:
    from smhd_core.figures.plot import Plot

GROUP = "smhd.sections"

Blocks = Iterable["Block | Plot | None"]  # None stands for what does not apply


class Section(ABC):
    """One part of a comparison's page: its numbers, figures, tables and words.

    All its text is plain, and is escaped by whoever shows it. Import matplotlib within `blocks`,
    as `smhd analyze` loads every section and draws nothing.

    Attributes
    ----------
    title, order
        Its heading and place. Cohort is 10, community 20, decomposition 30 and robustness 90.
    """

    title: ClassVar[str]
    order: ClassVar[int] = 50
    methods_title: ClassVar[str] = ""  # its heading in the Methods, if that is not `title`

    def __init__(self, name: str) -> None:
        self.name = name  # of its entry point, and the key of its numbers in results.json

    def applies(self, analysis: Analysis) -> bool:
        """Whether this comparison has the section. If not, no other method is called."""
        return True

    def compute(self, analysis: Analysis, study: Study) -> Any:
        """Its own numbers, which the other methods find in ``analysis.sections[self.name]``.

        Return a dict that JSON can hold, or an object whose `to_dict` gives one. That dict is
        published, so it must hold no person's values. Seed random draws from `analysis.seed`, and
        pass slow work through `smhd_core.cache.remember`.
        """
        return None

    @abstractmethod
    def blocks(self, analysis: Analysis, palette: dict[str, str]) -> Blocks:
        """Its paragraphs, tables and plots, in order. `palette` gives each group's colour."""

    def summary(self, analysis: Analysis) -> str:
        """A sentence for the first page and for `smhd analyze`."""
        return ""

    def methods(self, analysis: Analysis) -> Sequence[str]:
        """Its sentences in the Methods. One that several comparisons share is printed once."""
        return ()

    def references(self, analysis: Analysis) -> Sequence[str]:
        """The works that those sentences cite."""
        return ()

    def page(self, analysis: Analysis, palette: dict[str, str]) -> list["Block | Plot"]:
        """Its title and its blocks."""
        blocks = filter(None, self.blocks(analysis, palette))
        return [
            Heading(self.title, level=2),
            *(
                in_context(b, context_of(analysis)) if isinstance(b, DataTable) else b
                for b in blocks
            ),
        ]


def context_of(analysis: Analysis) -> dict[str, str]:
    """What a table's file must say of its comparison, to make sense away from its page."""
    (reference, comparison), outcome = group_labels(analysis.cohort), analysis.cohort.outcome
    return {
        "Comparison name": analysis.settings.name,
        "Comparison group": comparison,
        "Reference group": reference,
        "Outcome": outcome.name,
        "Unit of gaps": outcome.unit or "",
    }


@cache
def installed_sections() -> tuple[Section, ...]:
    """Every section, in the page's order. A broken one stops the run, or numbers would be lost."""
    entries: dict[str, EntryPoint] = {}
    for entry in entry_points(group=GROUP):
        if (first := entries.setdefault(entry.name, entry)).value != entry.value:
            raise InputError(
                f"Both {_package(first)!r} and {_package(entry)!r} offer a section named "
                f"{entry.name!r}. Uninstall one."
            )
    return tuple(sorted(map(_load, entries.values()), key=lambda each: (each.order, each.name)))


def load_section(name: str) -> Section:
    sections = {each.name: each for each in installed_sections()}
    if name not in sections:
        raise unknown("section", name, sections)
    return sections[name]


def sections_of(analysis: Analysis) -> list[Section]:
    """Those that apply to a comparison, in the order of its page."""
    return [each for each in installed_sections() if each.applies(analysis)]


@workers()
def compute_sections(analysis: Analysis, study: Study) -> dict[str, Any]:
    """The numbers of the sections that have their own, by name. Each sees those before it.

    Examples
    --------
    >>> from smhd_core import analyse, demo_study
    >>> study = demo_study()
    >>> compute_sections(analyse(study, "coast-highland"), study)  # with no plugin installed
    {}
    """
    results: dict[str, Any] = {}
    for section in sections_of(analysis):
        with concerning(f"Section {section.name!r}"):
            result = section.compute(replace(analysis, sections=dict(results)), study)
        if result is not None:
            results[section.name] = result
    return results


def _load(entry: EntryPoint) -> Section:
    try:
        section = entry.load()(entry.name)
        if not (isinstance(section, Section) and section.title):
            raise TypeError(f"{entry.value} is not a Section with a title")
    except Exception as error:
        raise InputError(
            f"The section {entry.name!r} of the package {_package(entry)!r} cannot be loaded "
            f"({type(error).__name__}: {error}). Update or uninstall that package."
        ) from error
    return section


def _package(entry: EntryPoint) -> str:
    return entry.dist.name if entry.dist else entry.module
