import os
import shutil
import subprocess
import sys
import zipfile

from support import ROOT

FOLDERS = ["assessment", "cli", "detector", "drivers", "server"]


def test_the_wheel_holds_all_the_source_and_runs_the_demo_outside_the_checkout(tmp_path):
    source, site = tmp_path / "source", tmp_path / "site"
    for folder in FOLDERS:
        shutil.copytree(ROOT / folder, source / folder, ignore=shutil.ignore_patterns("__pycache__"))
    expected = {f"sealegs/{path.relative_to(source).as_posix()}" for path in source.rglob("*") if path.is_file()}
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    subprocess.run([sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "-w", tmp_path, source], check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        assert {name for name in wheel.namelist() if name.startswith("sealegs/")} == expected
        wheel.extractall(site)

    script = "import sealegs.cli.main as cli; print(cli.__file__); cli.main()"
    command = [sys.executable, "-c", script, "demo", "--headless"]
    output = subprocess.check_output(command, cwd=tmp_path, env=os.environ | {"PYTHONPATH": str(site)}, text=True)
    assert output.startswith(str(site))
    words = ("simulated", "calibrating", "Alert", "Slowed", "Question", "Fine", "High rating", "Recovered")
    places = [output.index(word) for word in words]
    assert places == sorted(places)
