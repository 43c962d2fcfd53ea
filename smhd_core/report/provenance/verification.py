"""What verifying a report found."""

from dataclasses import asdict, dataclass
from typing import Any

MOST_LINES = 12
MOST_CHARACTERS = 600


@dataclass(frozen=True)
class Check:
    """One thing that was held against the report. Each entry is a line for the reviewer."""

    subject: str
    differences: tuple[str, ...] = ()
    unchecked: tuple[str, ...] = ()
    remarks: tuple[str, ...] = ()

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
        other = any(c.differences for c in self.checks if c.subject == "software")
        if self.verified:
            return f"Verified: the recomputed numbers agree{', under other software' * other}."
        cause = "the numbers could not all be recomputed"
        if self.failed:
            *first, last = self.failed
            cause = f"the {', '.join(first)}{' and ' * bool(first)}{last} differ"
        advice = " The software differs from the authors': verify with theirs, as described above."
        return f"Not verified: {cause}.{advice * other}"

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
        return "\n".join([*lines, "", self.conclusion])


def printable(text: str) -> str:
    """Someone else's text as one line that cannot steer a terminal."""
    shown = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text[:MOST_CHARACTERS])
    return shown + "..." * (len(text) > MOST_CHARACTERS)
