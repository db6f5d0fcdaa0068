"""What an absence does to a stay."""

from dataclasses import dataclass
from typing import Literal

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
