"""The package as users install it: the core alone, outside the checkout."""

import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
DATA_FOLDERS = (
    "annotation",
    "kg",
    "schemas",
    *(f"benchmarks/{n}" for n in ("presets", "published", "suites")),
)


def run(*command, cwd=ROOT, status=0):
    done = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, text=True, check=False)
    assert done.returncode == status, done.stdout + done.stderr
    return done


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """A git repository of the working tree as it is now."""
    folder = tmp_path_factory.mktemp("repository")
    for name in run("git", "ls-files", "--cached", "--others", "--exclude-standard").stdout.splitlines():
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    run("git", "init", "--quiet", cwd=folder)
    run("git", "add", ".", cwd=folder)
    run(
        "git", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-qm", "All", cwd=folder
    )
    return folder


@pytest.fixture(scope="module")
def wheel(repository, tmp_path_factory):
    """Built from a git URL, as `pip install git+…` does it."""
    folder = tmp_path_factory.mktemp("wheel")
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "-w", folder, f"git+{repository.as_uri()}")
    return next(folder.glob("*.whl"))


def test_the_wheel_holds_every_file_under_one_name(repository, wheel):
    tracked = run("git", "ls-files", "mgcrs_data", *DATA_FOLDERS, cwd=repository).stdout.splitlines()
    expected = {
        name if name.startswith("mgcrs_data/") else f"mgcrs_data/_{name.removeprefix('benchmarks/')}"
        for name in tracked
    }
    assert {name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info/" not in name} == expected


def test_the_core_works_without_the_extras_and_names_them(wheel, tmp_path):
    run(sys.executable, "-m", "venv", "--without-pip", tmp_path / "venv")
    python, mgcrs = tmp_path / "venv" / "bin" / "python", tmp_path / "venv" / "bin" / "mgcrs"
    run(
        sys.executable,
        "-m",
        "pip",
        "--python",
        python,
        "install",
        "--no-compile",
        "-c",
        "constraints.txt",
        wheel,
    )
    run(python, "-c", "import torch", cwd=tmp_path, status=1)

    demo = run(mgcrs, "demo", "-o", "out", cwd=tmp_path)
    assert "only the baselines ran, because the network onepass needs the 'models' extra" in demo.stderr
    assert "retrieval" in (tmp_path / "out" / "board.html").read_text(encoding="utf-8")
    serve = run(mgcrs, "annotate", "serve", "lab", "--annotators", "a", cwd=tmp_path, status=2)
    assert "mgcrs-data[annotate]" in serve.stderr
    shutil.copytree(ROOT / "tests" / "stored" / "test_ledger_1", tmp_path / "labels")
    run(mgcrs, "annotate", "merge", "labels", "-o", "labelled.parquet", cwd=tmp_path)


def test_help_imports_nothing_heavy():
    imports = run(sys.executable, "-X", "importtime", "-m", "mgcrs_data", "--help").stderr
    loaded = {line.split("|")[-1].strip() for line in imports.splitlines()}
    assert "click" in loaded
    assert not loaded & {"numpy", "pandas", "pyarrow", "torch"}


def test_piped_output_is_utf_8_whatever_the_locale(tmp_path, monkeypatch):
    mgcrs = sys.executable, "-m", "mgcrs_data"
    run(*mgcrs, "kg", "build", ROOT / "mgcrs_data" / "sample" / "triples.csv", "-o", tmp_path / "g.parquet")
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    assert "口味" in run(*mgcrs, "kg", "show", tmp_path / "g.parquet", "松鼠鳜鱼").stdout
