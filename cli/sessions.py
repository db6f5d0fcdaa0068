"""`sealegs sessions`: what has been recorded. These work whether or not the service is running."""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from .shared import DataDir, Json, recordings

app = Typer(help="List, export, check and erase recordings.")
Participant = Annotated[str | None, Option(help="A participant's name, exactly.")]


@app.command("list")
def list_sessions(participant: Participant = None, data_dir: DataDir = None, as_json: Json = False) -> None:
    """List recordings, newest first."""
    from sealegs.server.storage.archive import summaries

    with recordings(data_dir) as database:
        for each in summaries(database, participant=participant):
            name = repr(each.participant) if each.participant else "unnamed"
            line = f"{each.id}  {each.station}  {name}  {each.duration_s / 60:.1f} min  alerts: {each.alerts}"
            print(each.model_dump_json() if as_json else line)


@app.command()
def export(
    session: Annotated[str, Argument(metavar="ID")],
    out: Annotated[Path | None, Option(help="The zip file to write; sealegs-ID.zip unless given.")] = None,
    data_dir: DataDir = None,
) -> None:
    """Write a recording's CSV files, settings and models."""
    from sealegs.server.storage.archive import Recording
    from sealegs.server.storage.export import write_zip

    with recordings(data_dir) as database:
        recording = Recording(database, session)
        with (out := out or Path(f"sealegs-{session}.zip")).open("xb") as file:
            write_zip(recording, file)
    print(out)


@app.command()
def rescore(file: Annotated[Path, Argument(help="An exported zip file.")], as_json: Json = False) -> None:
    """Score an export's samples again with its models, and compare with what was recorded."""
    from sealegs.detector.playback import alert_spans
    from sealegs.server.storage.rescore import rescore

    pairs = rescore(file)
    difference = max((abs((reading.score or 0) - (live or 0)) for reading, live in pairs), default=0.0)
    spans = alert_spans((reading.t_s, reading.level) for reading, _ in pairs)
    alerts = [{"start_s": start, "end_s": end} for start, end in spans]
    text = (
        f"{len(pairs)} readings and {len(alerts)} alerts; scores differ from the recorded by {difference:.1g} at most"
    )
    print(json.dumps({"readings": len(pairs), "largest_difference": difference, "alerts": alerts}) if as_json else text)


@app.command()
def erase(
    session: Annotated[str | None, Argument(metavar="[ID]")] = None,
    participant: Participant = None,
    data_dir: DataDir = None,
) -> None:
    """Remove one recording, or all that is held on a participant. It cannot be undone."""
    from sealegs.detector.types import InputError
    from sealegs.server.storage.archive import erase_participant, erase_session

    if bool(session) == bool(participant):
        raise InputError("give either a recording's id or --participant")
    with recordings(data_dir) as database:
        if session:
            erase_session(database, session)
        print(f"Recordings and visits erased: {erase_participant(database, participant) if participant else 1}")
