"""What verifying a report found."""

from dataclasses import asdict, dataclass
from typing import Any

from smhd_core.errors import listing

MOST_LINES = 12
MOST_CHARACTERS = 1000


@dataclass(frozen=True)
class Check:
    """One thing that was held against the report. Each entry is a line for the reviewer."""

    subject: str
    differences: tuple[str, ...] = ()
    unchecked: tuple[str, ...] = ()
    remarks: tuple[str, ...] = ()
    not_compared: tuple[str, ...] = ()  # files that smhd does not make, such as the authors' pages

    @property
    def status(self) -> str:
        return "different" if self.differences else "not checked" if self.unchecked else "same"


@dataclass(frozen=True)
class Verification:
    checks: tuple[Check, ...]

    @property
    def failed(self) -> list[str]:
        """Other software is no failure: numbers that still agree are the better confirmed."""
        return [c.subject for c in self.checks if c.differences and c.subject != "software"]

    @property
    def verified(self) -> bool:
        return not self.failed and not any(check.unchecked for check in self.checks)

    @property
    def conclusion(self) -> str:
        status = {check.subject: check.status for check in self.checks}
        other = status["software"] == "different"
        if self.verified:
            agree = "Verified: the recomputed numbers agree, as do the text, tables and figures"
            rest = [name for check in self.checks for name in check.not_compared]
            but = f" Not compared, as smhd cannot make them again: {listing(rest)}." if rest else ""
            return f"{agree}{', under other software' if other else ''}.{but}"
        cause = "the report could not all be recomputed"
        if self.failed:
            *first, last = self.failed
            cause = f"the {', '.join(first)}{' and ' if first else ''}{last} differ"
        numbers = " The numbers in results/ agree." if status["numbers"] == "same" else ""
        advice = " The software differs from the authors': verify with theirs, as described above."
        return f"Not verified: {cause}.{numbers}{advice if other else ''}"

    def to_dict(self) -> dict[str, Any]:
        checks = {c.subject: {"status": c.status, **asdict(c)} for c in self.checks}
        return {"verified": self.verified, "conclusion": self.conclusion, "checks": checks}

    def summary(self) -> str:
        lines = []
        for check in self.checks:
            found = list(check.differences[:MOST_LINES])
            if rest := len(check.differences[MOST_LINES:]):
                found.append(f"and {rest:,} more, which --json lists")
            lines.append(f"{check.subject.capitalize()}: {check.status}")
            lines += [f"  {printable(line)}" for line in (*found, *check.unchecked, *check.remarks)]
        return "\n".join([*lines, "", printable(self.conclusion)])


def printable(text: str) -> str:
    """Someone else's text as one line that cannot steer a terminal."""
    shown = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text[:MOST_CHARACTERS])
    return shown + ("..." if len(text) > MOST_CHARACTERS else "")
