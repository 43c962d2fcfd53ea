"""What every kind of outcome provides."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from importlib import import_module
from typing import Any, ClassVar, Literal


@dataclass(frozen=True)
class Outcome(ABC):
    """What the gap is in: its kind, its scale and its words, but nobody's values.

    The kind is decided once, where the data are read, and is carried from there. It is never
    inferred again, as a count can be 0 or 1 throughout a matched subset.
    """

    term: str  # "BMI", or "BMI ≥ 30"
    unit: str | None = None  # of a gap as it is shown, after `factor`
    later: bool = False  # measured at a later visit than the microbiome

    factor: ClassVar[int] = 1  # a gap as it is shown, over the gap as it is stored
    summary: ClassVar[Literal["mean", "proportion"]]  # how a group's values are described
    has_residuals: ClassVar[bool]  # whose shape is worth drawing

    # Words for a report. The sentences among them are whole, or empty.
    model: ClassVar[str]  # what the outcome model assumes
    unpenalised: ClassVar[str]  # a clause on how the estimator `whole` fits it
    product: ClassVar[str]  # how a taxon's part follows from its shift and slope
    no_extremes: ClassVar[str] = ""  # why its extreme values cannot be capped or left out
    on_model_scale: ClassVar[str] = ""  # follows a statement that holds only on that scale
    confounding_method: ClassVar[str] = ""
    weaker_confounder: ClassVar[str]  # whether one below the robustness value could do as much

    def module(self, name: Literal["estimation", "diagnostics", "simulation"]) -> Any:
        """One of the numerical modules in this kind's folder, imported on first use."""
        return import_module(f"{type(self).__module__}.{name}")

    @property
    def name(self) -> str:
        return f"later {self.term}" if self.later else self.term

    @property
    def event(self) -> str | None:
        """The event in words, if the outcome is one."""
        return None

    @property
    def label(self) -> str:
        """The name with its unit."""
        return f"{self.name} ({self.unit})" if self.unit else self.name

    @property
    def mention(self) -> str:
        """As the Methods name it."""
        return self.label

    @property
    @abstractmethod
    def quantity(self) -> str:
        """Completes "the gap in"."""

    @property
    @abstractmethod
    def average(self) -> str:
        """What is compared between the groups, as the subject of a sentence."""

    @property
    def difference(self) -> str:
        """The title of an axis of gaps."""
        return f"Difference in {self.quantity}{f' ({self.unit})' if self.unit else ''}"

    @property
    @abstractmethod
    def slope(self) -> "Outcome":
        """What a taxon's slope is a change in."""

    @property
    @abstractmethod
    def slope_unit(self) -> str:
        """Completes "… per unit of log share"."""

    @property
    def beyond_the_paper(self) -> str | None:
        """The outcome as something that the published procedure does not cover, if it is."""
        return None

    def along_a_gradient(self) -> "Outcome":
        """The kind that it is fitted as, where a numeric exposure takes the place of groups."""
        return self

    def impossible_gap(self, gap: float) -> str | None:
        """Why no gap can be this large, if none can."""
        return None

    @abstractmethod
    def signed(self, gap: float) -> str:
        """A gap without an interval, for a remark."""

    @abstractmethod
    def no_variation(self, value: float) -> str:
        """Why there is no gap when everyone has this value."""

    @abstractmethod
    def fitting(self, estimator: str) -> str:
        """The Methods' sentence on how the outcome model was fitted."""
