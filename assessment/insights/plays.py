"""What a report is given: recordings, and a choice among them."""

from collections.abc import Sequence
from datetime import date
from typing import Annotated, NamedTuple

from pydantic import AfterValidator, BaseModel, Field

KINDS = ("labels", "report", "score", "ask", "unanswered", "alert", "eased", "presence")
Event = tuple[float, str, str, float | None]  # station time, kind, text and value


class Play(NamedTuple):
    """One recording, with its events of `KINDS` in order."""

    id: str
    station: str
    participant: str | None
    started_utc: str
    steering: str
    simulated: bool
    duration_s: float
    assumed_from_s: float | None
    ending: str | None
    events: Sequence[Event]


def _pair(text: str) -> str:
    if not text.partition("=")[0] or "=" not in text:
        raise ValueError(f"write {text!r} as KEY=VALUE")
    return text


Pair = Annotated[str, AfterValidator(_pair)]


class Selection(BaseModel, frozen=True):
    """Which play counts.

    Attributes:
        since: The first day, in UTC. `until` is the last.
        label: Each is KEY=VALUE, and must hold.
        simulated: Unless it is given: real recordings, or simulated ones if there are none.
    """

    since: date | None = None
    until: date | None = None
    station: str | None = None
    participant: str | None = None
    label: list[Pair] = []
    simulated: bool | None = None

    @property
    def labels(self) -> list[tuple[str, str]]:
        """Keys and values. An empty value stands for no label."""
        return [(key, value) for key, _, value in (text.partition("=") for text in self.label)]

    def admits(self, play: Play) -> bool:
        """Whether a recording's day, station and name fit."""
        day = date.fromisoformat(play.started_utc[:10])
        return (
            (self.since or day) <= day <= (self.until or day)
            and self.station in (None, play.station)
            and self.participant in (None, play.participant)
        )


class Request(Selection, frozen=True):
    """What to report.

    Attributes:
        by: A label's key, `participant`, `station` or `week`.
        versions: Two values of the label `version`, or none for the newest.
        example: Whether simulated playtests stand in for the recordings.
    """

    by: str = Field(default="scene", min_length=1)
    versions: list[str] = []
    example: bool = False


def choose(plays: Sequence[Play], selection: Selection) -> tuple[list[Play], int]:
    """The recordings that fit, never real and simulated together, and how many of the other sort were left out."""
    fitting = [play for play in plays if selection.admits(play)]
    simulated = all(play.simulated for play in fitting) if selection.simulated is None else selection.simulated
    chosen = [play for play in fitting if play.simulated == simulated]
    return chosen, len(fitting) - len(chosen)
