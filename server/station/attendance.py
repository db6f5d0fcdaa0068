"""A wearer's comings and goings, and what an absence does to their stay."""

import secrets
from dataclasses import dataclass, field
from typing import Literal

from sealegs.server.protocol import Posture

UNSEEN_S = 60.0  # a link, a game or the service is usually back by then
LONGEST_S = 300.0


@dataclass
class Absence:
    """A wearer is away.

    Attributes:
        since_s: The last sign of them, on the station's clock.
        seen: Whether they were seen to leave, as against the link going down.
        unwell: Whether they were being eased, or had rated 6 or more.
        restart: Whether it is only that the service stopped.
    """

    since_s: float
    seen: bool = False
    unwell: bool = False
    restart: bool = False

    def verdict(self, now_s: float, brief_s: float) -> Literal["resumes", "assumed", "ended"]:
        """For someone of the same or an unknown body who comes now. A sick person who rests looks like a stranger."""
        away_s = now_s - self.since_s
        if away_s <= (brief_s if self.seen else UNSEEN_S):
            return "resumes"
        return "assumed" if away_s <= LONGEST_S and (self.unwell or not self.seen) else "ended"


@dataclass
class Attendance:
    """A wearer's comings and goings. Times are on the station's clock.

    Attributes:
        seen_s: The last sign of them.
        came: Whether they have come at all: a stay can be announced first.
        casual: Whether it began with a rating, and nobody to be seen.
        absence: The one under way.
        returned_s: When they last came back, until their body has been recognised.
        assumed_s: When they last came back as an assumed wearer, until that is confirmed.
        overridden_s: When the override was last set.
        in_vr_s: Their time present so far.
        token: Tells this stay from the station's others.
        ratings: The latest, each after its time, which follow their giver if the stay is split.
    """

    seen_s: float
    came: bool = False
    casual: bool = False
    absence: Absence | None = None
    returned_s: float | None = None
    assumed_s: float | None = None
    overridden_s: float = 0.0
    in_vr_s: float = 0.0
    token: str = field(default_factory=lambda: secrets.token_hex(4))
    posture: Posture | None = None
    ratings: list[tuple[float, float]] = field(default_factory=list)
