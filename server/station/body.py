"""Telling one wearer from the next by weight or head height, so that nobody gets another person's baseline."""

import math
from dataclasses import dataclass
from typing import Literal, NamedTuple

from sealegs.detector.sensors import Sensor
from sealegs.detector.types import HOP_S, SPAN_S
from sealegs.detector.windows import ABSENT, Pause
from sealegs.server.protocol import Posture

UNSTEADY = ABSENT | {Pause.LOAD, Pause.STEP, Pause.CROUCH, Pause.RECENTRED}
CHANGED_S = 10.0  # another weight or height for this long is another person or posture, not a crouch
GAP_S = 1.0  # nobody hands a headset or a board over faster
SITTING = 0.6  # of the weight: what stays on a board when its wearer sits down
MOST_BODIES = 4
REACH_S = SPAN_S + 0.02  # from a window's time back to its first sample


def size_in(sensor: Sensor, pause: Pause | None, size: float) -> float | None:
    """The body that one window shows: None if it cannot tell now, and NaN if this sensor never can."""
    if pause in UNSTEADY:
        return None
    return math.nan if sensor.seated and size < sensor.seated[0] else size


@dataclass
class Body:
    """A wearer's weight in kg or head height in mm, in one posture.

    Attributes:
        model: The number of the baseline that was fitted in this posture.
        posture: As a client gave it, or as they were seen to take it.
    """

    size: float = 0.0
    squares: float = 0.0
    count: int = 0
    model: int | None = None
    posture: Posture | None = None

    def add(self, size: float) -> None:
        """Take one window's measure."""
        self.count += 1
        step = size - self.size
        self.size += step / self.count
        self.squares += step * (size - self.size)

    def matches(self, size: float, sensor: Sensor) -> bool:
        """Whether someone who comes back may be this body. One who stoops and stretches gets more room."""
        if not self.count or math.isnan(size):
            return True
        room = min(3 * math.sqrt(self.squares / self.count), 2.5 * sensor.same_body)
        return abs(size - self.size) <= max(sensor.same_body, room)


class Moment(NamedTuple):
    """A moment on the station's clock, and the own time of the first sway after it."""

    clock_s: float
    own_s: float


class Witness:
    """Follows the wearer through one sensor's windows.

    Attributes:
        bodies: Each posture that they have been seen in, the current one last.
        gone: Whether it sees nobody.
        low: Whether the head is too low for the tracking origin to be on the floor.
        checking: Whether whoever is there has yet to be recognised.
        since: When the body that is in question came.
    """

    def __init__(self, sensor: Sensor, bodies: list[Body]) -> None:
        self.sensor, self.bodies = sensor, bodies
        self.gone = self.checking = self.low = False
        self.since: Moment | None = None
        self._absent_s = self._changed_s = 0.0
        self._last_s = math.inf

    def knows(self, size: float) -> bool:
        """Whether that is one of the wearer's bodies."""
        return any(body.matches(size, self.sensor) for body in self.bodies)

    def doubt(self) -> None:
        """Anyone may be there now."""
        self.checking, self.gone, self.since, self._absent_s, self._changed_s = True, False, None, 0.0, 0.0

    def see(
        self, t_s: float, pause: Pause | None, size: float, now_s: float, *, worn: bool
    ) -> Literal["gone", "stranger"] | None:
        """Take one window. `worn` is whether the headset is reported on."""
        gap, self._last_s = t_s - self._last_s > SPAN_S + GAP_S, t_s
        if pause in ABSENT:
            # One spike spoils a whole span of windows, and on a board that cannot weigh, so does stepping off.
            self._absent_s += HOP_S
            self.gone |= pause is Pause.EMPTY or self._absent_s > SPAN_S + 0.5
            return "gone" if self.gone else None
        if (gap or self.gone) and not (worn and self.sensor.worn):
            self.doubt()
        self.gone, self._absent_s = False, 0.0
        moment = Moment(now_s, t_s - REACH_S)
        if self.checking and not self.since:
            self.since = moment
        if (measured := size_in(self.sensor, pause, size)) is None:
            return None
        self.low = math.isnan(measured) and not math.isnan(size)
        if self.checking and not self._recognise(measured):
            return "stranger"
        self.checking, body = False, self.bodies[-1]
        if not body.count or not abs(measured - body.size) > self.sensor.other_body:
            self.since, self._changed_s = None, 0.0
            if not math.isnan(measured):
                body.add(measured)
            return None
        self.since, self._changed_s = self.since or moment, self._changed_s + HOP_S
        return "stranger" if self._changed_s > CHANGED_S and not self._change_posture(measured, worn) else None

    def _recognise(self, size: float) -> bool:
        known = next((body for body in reversed(self.bodies) if body.matches(size, self.sensor)), None)
        if known:
            self.bodies[:] = [*(body for body in self.bodies if body is not known), known]
        return known is not None

    def _change_posture(self, size: float, worn: bool) -> bool:
        # A head that was never out of view is the same person's. A board needs the headset to vouch for that.
        if not self._recognise(size):
            lighter = size < SITTING * self.bodies[-1].size
            if not (self.sensor.worn or (worn and (lighter or self.bodies[-1].size < SITTING * size))):
                return False
            sat: Posture | None = "seated" if lighter and not self.sensor.worn else None
            self.bodies[:] = [*self.bodies[1 - MOST_BODIES :], Body(posture=sat)]
            self.bodies[-1].add(size)
        self.since, self._changed_s = None, 0.0
        return True
