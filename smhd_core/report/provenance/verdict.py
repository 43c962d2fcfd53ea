"""What verifying a report found."""

from dataclasses import asdict, dataclass
from typing import Any, Literal

MOST_LINES = 12
MOST_CHARACTERS = 600


@dataclass(frozen=True)
class Check:
    """One thing that was held against the report. Each entry is a line for the reviewer."""

    subject: Literal["files", "data", "settings", "software", "numbers"]
    differences: tuple[str, ...] = ()
    unchecked: tuple[str, ...] = ()
    remarks: tuple[str, ...] = ()
    replaced: tuple[str, ...] = ()  # results that are not compared, as their method was mended

    @property
    def status(self) -> str:
        return "different" if self.differences else "not checked" if self.unchecked else "same"


@dataclass(frozen=True)
class Verdict:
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
        if self.failed:
            *others, last = self.failed
            return f"Not verified: the {', '.join(others)}{' and ' * bool(others)}{last} differ."
        if not self.verified:
            return "Not verified: the numbers could not all be recomputed."
        other = any(check.differences for check in self.checks)
        agree = f"Verified: the recomputed numbers agree{', under other software' * other}."
        if replaced := [name for check in self.checks for name in check.replaced]:
            return (
                f"{agree} Not compared: {' and '.join(replaced)}, which the release that made the "
                "report computed in a way that has since been mended. See the changelog."
            )
        return agree

    def to_dict(self) -> dict[str, Any]:
        checks = {c.subject: {"status": c.status, **asdict(c)} for c in self.checks}
        return {"verified": self.verified, "conclusion": self.conclusion, "checks": checks}

    def summary(self) -> str:
        lines = []
        for check in self.checks:
            lines.append(f"{check.subject.capitalize()}: {check.status}")
            found = list(check.differences[:MOST_LINES])
            if rest := len(check.differences[MOST_LINES:]):
                found.append(f"and {rest:,} more, which --json lists")
            lines.extend(f"  {printable(line)}" for line in (*found, *check.unchecked))
            lines.extend(f"  {printable(line)}" for line in check.remarks)
        return "\n".join([*lines, "", self.conclusion])


def printable(text: str) -> str:
    """Someone else's text as one line that cannot steer a terminal."""
    shown = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text[:MOST_CHARACTERS])
    return shown + "..." * (len(text) > MOST_CHARACTERS)
