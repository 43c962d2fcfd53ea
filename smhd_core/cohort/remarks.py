"""What the steps of a cohort have to say to its reader."""

from dataclasses import dataclass
from typing import Self


class Caution(str):
    """Words that temper a result. Those of one `kind` differ only in their names and numbers."""

    kind: str

    def __new__(cls, kind: str, words: str) -> Self:
        caution = super().__new__(cls, words)
        caution.kind = kind
        return caution

    def __reduce__(self) -> tuple[type, tuple[str, str]]:
        return type(self), (self.kind, str(self))


@dataclass(frozen=True)
class Remarks:
    """What a step has to say. It is published, so it names no sample and no person's value."""

    notes: tuple[str, ...] = ()
    cautions: tuple[Caution, ...] = ()

    @classmethod
    def note(cls, text: str) -> Self:
        return cls(notes=(text,))

    @classmethod
    def caution(cls, kind: str, text: str) -> Self:
        return cls(cautions=(Caution(kind, text),))

    def __add__(self, other: "Remarks") -> "Remarks":
        return Remarks(self.notes + other.notes, self.cautions + other.cautions)
