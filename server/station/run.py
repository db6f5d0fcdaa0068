"""One unbroken stretch of sway, cut into windows."""

from typing import NamedTuple

from sealegs.detector.baseline import Baseline
from sealegs.detector.types import Array, SwaySignal
from sealegs.detector.windows import Spans, Windower, Windows, assess

from .events import Stamped


class Cut(NamedTuple):
    """Rows, and the spans that they complete, which wait to be assessed against `baseline`."""

    part: Stamped
    ride: float
    spans: Spans
    baseline: Baseline | None

    def assess(self) -> Windows:
        """Its windows, where it is not assessed among others."""
        return assess([(self.spans, self.baseline)])[0]

    def clock_s(self, own_s: Array) -> Array:
        """When these rows were, on the station's clock."""
        return self.part.clock_s.take(self.part.rows[:, 0].searchsorted(own_s), mode="clip")


class Run:
    """It sees just the rows that are recorded, from `first_s` on, so that an export gives the same windows again."""

    def __init__(self, signal: SwaySignal, first_s: float) -> None:
        self.signal, self.first_s = signal, first_s
        self._windower = Windower(signal)

    def cut(self, part: Stamped, ride: float, baseline: Baseline | None) -> Cut:
        """Take the next rows, during which the scene moved as hard as `ride`."""
        return Cut(part, ride, self._windower.cut(part.rows, ride), baseline)
