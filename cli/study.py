"""`sealegs study`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from .layout import with_layout
from .shared import DataDir, progress_bar, recordings

if TYPE_CHECKING:
    from sealegs.drivers.sway_file import Layout


@with_layout
def study(
    layout: "Layout",
    manifest: Annotated[Path | None, Argument(help="A sheet of your own files; without it, the stored visits.")] = None,
    out: Annotated[Path, Option(help="The folder for report.html and visits.csv.")] = Path("study"),
    paper: Annotated[bool, Option("--paper", help="Add the paper's model: half a minute a visit and core.")] = False,
    save_line: Annotated[bool, Option("--save-line", help="Keep the fitted line, to predict later visits.")] = False,
    example: Annotated[
        bool, Option("--example", help="Write a simulated study under --out, and report on it.")
    ] = False,
    data_dir: DataDir = None,
) -> None:
    """Relate sway before and after VR to the SSQ, as Wang et al. 2019 did."""
    from sealegs.assessment import report
    from sealegs.assessment.manifest import read_manifest, write_example
    from sealegs.assessment.regression import FEWEST_PEOPLE, Line
    from sealegs.assessment.study import analyse, write_csv
    from sealegs.detector.types import InputError, Model
    from sealegs.server.access.tokens import user_folder
    from sealegs.server.visits.store import for_study

    if example:
        manifest = write_example(out / "simulated")
    if manifest:
        visits = read_manifest(manifest, layout)
        if manifest.resolve() == (out / "visits.csv").resolve():
            raise InputError("the results would replace the manifest: give another --out")
    else:
        with recordings(data_dir) as database:
            visits = list(for_study(database))
    if not visits:
        raise InputError("there are no finished visits: run one in the dashboard, give a manifest, or try --example")
    out.mkdir(parents=True, exist_ok=True)
    models: list[Model] = ["compact", "paper"] if paper else ["compact"]
    with progress_bar("Fitting each visit") as progress:
        results = analyse(visits, models, progress)
    folder = data_dir or user_folder()
    write_csv(results, out / "visits.csv", None if save_line else Line.load(folder))
    (out / "report.html").write_text(report.render(results, models), encoding="utf-8")
    print("Simulated. " * any(visit.simulated for visit in visits) + report.finding(results))
    print(f"Wrote {out / 'report.html'} and {out / 'visits.csv'}")
    if save_line:
        if not (line := report.fit_line(results)):
            raise InputError(f"no line was saved: it takes {FEWEST_PEOPLE} people with complete visits")
        line.save(folder)
