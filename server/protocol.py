"""The messages of the live websocket."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter

from sealegs.detector.comfort import Comfort
from sealegs.detector.types import Level, Signal, SwaySignal

LARGEST_MESSAGE = 2**20

State = Literal["idle", "calibrating", "monitoring", "paused", "fault"]
Posture = Literal["standing", "seated"]


class Health(BaseModel):
    """How one signal is doing."""

    ok: bool = Field(description="Whether samples are arriving.")
    reason: str | None = Field(description="What is wrong, or advice.")
    rate_hz: float | None = Field(description="Samples that arrived a second.")
    dropped: int = Field(description="Garbled lines and rows so far.")


class Status(BaseModel):
    """Everything about a station now. Sent on connecting, with each score, and at least once a second."""

    type: Literal["status"] = "status"
    id: str = Field(description="The station.")
    state: State = Field(description="Only `monitoring` has a loss, score and level.")
    reason: str | None = Field(description="Why it is in this state, for people to read.")
    progress: float | None = Field(description="Of calibration, from 0 to 1.")
    signals: dict[str, Health] = Field(description="The health of each signal, by name.")
    steering: SwaySignal | None = Field(description="The signal that is scored.")
    t_s: float | None = Field(description="That signal's own time, at its newest sample.")
    loss: float | None = Field(description="The newest window's reconstruction error.")
    score: float | None = Field(description="Evidence gathered over time, from 0 to 3.")
    threshold: float = Field(description="The score that raises an alert.")
    level: Level | None = Field(description="The score against the threshold, with hysteresis.")
    comfort: Comfort = Field(description="`speed` and `turn` as factors up to 1; `vignette` from 0 to 1.")
    participant: str | None = Field(description="The wearer's name, if one was given.")
    posture: Posture | None = Field(description="As given, or judged from head height.")
    simulated: bool = Field(description="Whether the wearer is a simulation.")


class Alert(BaseModel):
    """An alert began or ended."""

    type: Literal["alert"] = "alert"
    active: bool = Field(description="True when it begins.")
    t_s: float | None = Field(description="As in `status`.")
    score: float | None = Field(description="Null if it ended for lack of evidence.")


class Error(BaseModel):
    """The reply to a message that was refused. The socket stays open."""

    type: Literal["error"] = "error"
    message: str = Field(description="The cause.")


class _Sent(BaseModel):
    model_config = ConfigDict(strict=True)


class Headset(_Sent):
    """The headset was put on or taken off."""

    type: Literal["headset"]
    on: bool | None = Field(description="Null if the runtime cannot tell.")


class Wearer(_Sent):
    """A new person: baseline, comfort and recording start afresh."""

    type: Literal["wearer"] = "wearer"
    participant: str | None = Field(None, max_length=100, description="A name or code.", examples=["P07"])
    posture: Posture | None = Field(None, description="A seated wearer's sway does not steer by default.")


class Samples(_Sent):
    """Rows of one signal, on the sender's own clock. Send about ten of these a second."""

    type: Literal["samples"]
    signal: Signal = Field(description="Which columns the rows have.")
    rows: list[list[float | None]] = Field(max_length=20_000, description="A garbled row is dropped and counted.")


class Report(_Sent):
    """The wearer's own rating."""

    type: Literal["report"] = "report"
    fms: float = Field(ge=0, le=20, description="From 0 (no sickness) to 20 (frank sickness).", examples=[4])


class Mark(_Sent):
    """A note in the recording."""

    type: Literal["mark"] = "mark"
    text: str = Field(max_length=500, description="What happened.", examples=["Entered the tunnel"])


Incoming = Headset | Wearer | Samples | Report | Mark
INCOMING: TypeAdapter[Incoming] = TypeAdapter(Annotated[Incoming, Field(discriminator="type")])
