import os
import shutil
import subprocess
import sys
from contextlib import chdir
from pathlib import Path

import pytest

import mgcrs_data
from mgcrs_data import formats
from mgcrs_data.errors import MgcrsError, UsageError
from mgcrs_data.output import atomic_folder, atomic_write

RUN = "bench run --model previous --tasks dap --train c.parquet@train --test c.parquet@test -o"
SAMPLE = Path(mgcrs_data.__file__).parent / "sample"
# Each command that writes a file, with the ending of that file.
WRITERS = {
    "convert auto dialogues.jsonl -o": ".parquet",
    "split c.parquet --ratio 50/25/25 -o": ".parquet",
    "show c.parquet --html": ".html",
    "export c.parquet --format jsonl -o": ".jsonl",
    "export c.parquet --format messages -o": ".jsonl",
    "export c.parquet --format csv -o": ".csv",
    "export c.parquet --format xlsx -o": ".xlsx",
    "export c.parquet --format transcript -o": ".txt",
    "export c.parquet --format convlab -o": ".zip",
    "kg build triples.csv -o": ".parquet",
    "kg build triples.csv -o g.parquet --rejects": ".csv",
    "kg link g.parquet c.parquet -o": ".parquet",
    "kg qa g.parquet -o": ".parquet",
    "kg export g.parquet --format csv -o": ".csv",
    "kg export g.parquet --format graphml -o": ".graphml",
    "kg export g.parquet --format ntriples -o": ".nt",
    "kg show g.parquet 张国荣 --draw": ".html",
    "bench examples --test c.parquet -o": ".jsonl",
    "bench examples --test c.parquet -o e.jsonl --catalogue": ".jsonl",
    "bench board run -o": ".md",
}


def test_a_failed_write_leaves_the_earlier_file_and_nothing_else(tmp_path):
    def write_until_the_disk_is_full():
        with atomic_write(tmp_path / "out") as file:
            file.write(b"new")
            raise OSError(28, "No space left on device")

    (tmp_path / "out").write_bytes(b"old")
    with pytest.raises(MgcrsError, match=r"cannot write .*out: No space left"):
        write_until_the_disk_is_full()
    assert [(path.name, path.read_bytes()) for path in tmp_path.iterdir()] == [("out", b"old")]


def test_a_folder_appears_at_the_end_and_is_never_replaced(tmp_path):
    with atomic_folder(tmp_path / "run") as draft:
        (draft / "result").write_text("1")
        assert not (tmp_path / "run").exists()
    with pytest.raises(UsageError, match="already exists"), atomic_folder(tmp_path / "run"):
        pass
    assert (tmp_path / "run" / "result").read_text() == "1"


@pytest.fixture(scope="module")
def made(tmp_path_factory, mgcrs):
    """The sample's raw files, and its corpus, graph and a run."""
    folder = tmp_path_factory.mktemp("made")
    with chdir(shutil.copytree(SAMPLE, folder, dirs_exist_ok=True)):
        mgcrs("convert", "mixedfs", "dialogues.jsonl", "-o", "c.parquet")
        mgcrs("split", "c.parquet", "--ratio", "60/20/20", "-o", "c.parquet")
        mgcrs("kg", "build", "triples.csv", "-o", "g.parquet")
        mgcrs(*RUN.split(), "run")
    return folder


@pytest.fixture
def folder(made, tmp_path):
    with chdir(shutil.copytree(made, tmp_path / "here")):
        yield Path()


@pytest.mark.parametrize("command", WRITERS)
def test_a_command_replaces_its_own_output_and_no_other_file(folder, mgcrs, command):
    own, other = (folder / f"{name}{WRITERS[command]}" for name in ("own", "other"))
    for _ in range(2):
        mgcrs(*command.split(), own)
    for content in ("triples.csv", "dialogues.jsonl", "c.parquet" if "build" in command else "g.parquet"):
        # Text under the name of Parquet counts as damaged.
        target = folder / content if other.suffix == ".parquet" else shutil.copy(content, other)
        before = target.read_bytes()
        assert "left as it is" in mgcrs(*command.split(), target, status=2).stderr
        assert target.read_bytes() == before


def test_an_empty_or_damaged_file_is_replaced_but_not_a_corpus_by_its_own_part(folder, mgcrs):
    for name, content in (("empty", b""), ("cut", Path("c.parquet").read_bytes()[:99])):
        Path(name).write_bytes(content)
        mgcrs("split", "c.parquet", "--ratio", "50/25/25", "-o", name)
    mgcrs("split", "c.parquet@train", "--ratio", "50/25/25", "-o", "c.parquet", status=2)


def test_a_sheet_that_a_corpus_was_made_from_stays_even_after_it_was_edited(folder):
    formats.export(mgcrs_data.load("c.parquet"), "csv", sheet := Path("sheet.csv"))
    corpus = formats.convert("mixedfs", sheet)
    for content in (sheet.read_bytes(), sheet.read_bytes().replace(b"chitchat", b"persona")):
        sheet.write_bytes(content)
        with pytest.raises(UsageError, match="was made from"):
            formats.export(corpus, "csv", sheet)
        assert sheet.read_bytes() == content


def test_an_export_with_the_name_of_a_source_elsewhere_can_be_repeated(folder, mgcrs):
    for _ in range(2):
        mgcrs("export", "c.parquet", "--format", "jsonl", "-o", "out/dialogues.jsonl")


def test_a_run_is_kept_when_nobody_reads_what_it_prints(folder):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(
        [sys.executable, "-m", "mgcrs_data", *RUN.split(), "kept"], stdout=writer, stderr=writer
    )
    os.close(writer)
    assert (done.returncode, Path("kept/result.json").is_file()) == (0, True)
