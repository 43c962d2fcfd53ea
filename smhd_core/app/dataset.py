"""The form of a dataset: what each file is, and how the data are read."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from smhd_core.app import sources
from smhd_core.app.controls import Choices, Control, as_options, controls_of, gather
from smhd_core.app.sources import UPLOAD, adapters
from smhd_core.app.uploads import MOST_FILES
from smhd_core.datasets.registry import PLAIN_TABLE

FILE = "file/"  # with a file's name, the key of its role. A source has the files with such a key
BOTH, LENT = "both", "lent"  # the roles that are no setting of an adapter's
ROLE_NAMES = {
    "abundance": "Abundances",
    "metadata": "Sample sheet",
    "taxonomy": "Taxonomy",
    LENT: "Lent slopes",
}
WORKSHEETS = {"worksheet": "abundance", "metadata_worksheet": "metadata"}

# The files that a reading setting is about. Any other setting is about the abundances.
_ABOUT = {
    **dict.fromkeys(("id_column", "metadata_worksheet"), ("metadata",)),
    **dict.fromkeys(("encoding", "decimal"), ("abundance", "metadata")),
    **dict.fromkeys(("columns", "body_site"), ()),
}


class Recognised(NamedTuple):
    """What a file tells of itself."""

    adapter: str | None = None
    role: str | None = None
    worksheets: tuple[str, ...] = ()
    size: int = 0


@dataclass(frozen=True)
class DatasetForm:
    adapter: str = PLAIN_TABLE
    files: tuple[Control, ...] = ()  # each labelled with a file's name, and asking for its role
    by_role: tuple[tuple[str, str], ...] = ()  # a role, and the name of a file that has it
    reading: tuple[Control, ...] = ()

    @property
    def shown(self) -> tuple[Control, ...]:
        """Only a workbook with several worksheets is asked for one."""
        return tuple(x for x in self.reading if x.options or x.name not in WORKSHEETS)

    def names(self, role: str) -> list[str]:
        return [name for its, name in self.by_role if its == role]

    @property
    def roles(self) -> list[str]:
        """The adapter's settings that the files fill."""
        return sorted({role for role, _ in self.by_role} - {LENT})

    def settings(self, choices: Choices, place: Callable[[str], str]) -> dict[str, Any]:
        """The dataset as a study file holds it. `place` gives a file's path from its name."""
        paths = {role: list(map(place, self.names(role))) for role in self.roles}
        files = {role: each[0] if len(each) == 1 else each for role, each in paths.items()}
        return {"adapter": self.adapter, **files, **gather(self.reading, choices)}


def file_names(choices: Choices) -> list[str]:
    return [key.removeprefix(FILE) for key in choices if key.startswith(FILE)][: 2 * MOST_FILES]


def dataset_form(
    source: str, choices: Choices, found: Mapping[str, Recognised], fixed: Mapping[str, str]
) -> DatasetForm:
    """`found` holds the files that are here. `fixed` are the operator's settings of the source."""
    if source != UPLOAD:
        names = file_names(choices) if sources.takes_sheets(source) else []
        sheet = (("", ROLE_NAMES["metadata"]),)
        files = (Control("", FILE + name, name, "one", options=sheet) for name in names)
        reading = _reading(source, source, fixed, choices)
        return DatasetForm(source, (*files,), tuple(("metadata", x) for x in names), (*reading,))
    guesses = _guesses(choices, found)
    asked = [_role(name, guesses.get(name), found.get(name)) for name in file_names(choices)]
    roles = {each.label: each.chosen(choices) or guesses.get(each.label) for each in asked}
    by_role = tuple(
        (each, name)
        for name, role in roles.items()
        for each in (WORKSHEETS.values() if role == BOTH else filter(None, [role]))
    )
    form = DatasetForm(files=tuple(asked), by_role=by_role)
    detected = _detected(form, found)
    readers = as_options(x for x in adapters() if "abundance" in sources.file_settings(x))
    about = "What reads the abundances. By default the file tells."
    which = Control("adapter", f"{UPLOAD}.adapter", "Format", "one", about, readers)
    which = _fitted(replace(which, default=detected or ""), form, found)
    adapter = which.chosen(choices) or detected or PLAIN_TABLE
    controls = (_fitted(x, form, found) for x in _reading(UPLOAD, adapter, {}, choices))
    return replace(form, adapter=adapter, reading=(which, *controls))


def _guesses(choices: Choices, found: Mapping[str, Recognised]) -> dict[str, str | None]:
    """A file that cannot be read alone takes a role that is still free; the largest goes first."""
    guesses = {name: each.role for name, each in found.items()}
    held = [choices.get(FILE + name) or guesses.get(name) for name in file_names(choices)]
    free = [role for role in WORKSHEETS.values() if role not in held and BOTH not in held]
    silent = [name for name in found if not (guesses[name] or choices.get(FILE + name))]
    if len(held) == len(silent) == 1 and len(found[silent[0]].worksheets) > 1:
        return {silent[0]: BOTH}
    return guesses | dict(zip(sorted(silent, key=lambda x: -found[x].size), free, strict=False))


def _role(name: str, guess: str | None, found: Recognised | None) -> Control:
    settings = {x for kind in adapters() for x in sources.file_settings(kind)} - {"mirror"}
    roles = {x: x.capitalize() for x in sorted(settings)} | ROLE_NAMES
    if found is None or len(found.worksheets) > 1:
        roles[BOTH] = "Abundances and sample sheet, on two worksheets"
    control = Control("", FILE + name, name, "one", options=tuple(roles.items()))
    return replace(control, default=roles[guess]) if guess else replace(control, required=True)


def _detected(form: DatasetForm, found: Mapping[str, Recognised]) -> str | None:
    """The abundances' own adapter, or that of their taxonomy if it reads the same and more."""
    own, others = (
        [adapter for x in form.names(role) if x in found and (adapter := found[x].adapter)]
        for role in ("abundance", "taxonomy")
    )
    wider = (x for x in others if issubclass(adapters()[x], adapters()[own[0]]))
    return next(wider, own[0]) if own else None


def _reading(
    source: str, adapter: str, fixed: Mapping[str, str], choices: Choices
) -> Iterator[Control]:
    """The adapter's own settings, but for those that name columns."""
    controls = controls_of(adapters()[adapter], f"{source}.", choices=choices)
    left_out = {*sources.role_controls(adapter), *fixed}
    return (each for name, each in controls.items() if name not in left_out)


def _fitted(control: Control, form: DatasetForm, found: Mapping[str, Recognised]) -> Control:
    """The control under a key that names its files. The browser clears it when one of them goes."""
    names = [x for role in _ABOUT.get(control.name, ["abundance"]) for x in form.names(role)]
    control = replace(control, key="/".join([control.key, *names]))
    worksheets = [x for name in names if name in found for x in found[name].worksheets]
    if control.name in WORKSHEETS and len(worksheets) > 1:
        label = f"Worksheet of the {ROLE_NAMES[WORKSHEETS[control.name]].lower()}"
        is_shared = form.names("abundance") == form.names("metadata")
        control = replace(control, label=label, help="", required=is_shared)
        return control.offering(as_options(worksheets))
    return control
