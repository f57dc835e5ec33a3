import gzip
import json
import resource
import shutil
import subprocess
import sys
import time

import pytest

import mgcrs_data
from mgcrs_data.corpus import validate
from mgcrs_data.errors import DataError
from mgcrs_data.formats import convert

COMMAND = [sys.executable, "-m", "mgcrs_data"]


@pytest.fixture(scope="module")
def lines(shared):
    return (shared / "durecdial2/zh_dev.txt").read_text().split("\n")[:5]


@pytest.fixture
def clean(lines, write):
    return write("clean/dev.txt", "\n".join(lines))


@pytest.fixture
def output(tmp_path):
    return tmp_path / "out" / "c.parquet"


@pytest.mark.parametrize(
    "save",
    [
        lambda lines: "\r\n\r\n".join(lines).encode("utf-8-sig"),
        lambda lines: "\r\n".join(lines).encode("utf-16"),
        lambda lines: "\n".join(lines).encode("gb18030"),
        lambda lines: json.dumps(list(map(json.loads, lines)), indent=2, sort_keys=True).encode(),
        lambda lines: gzip.compress("\n".join(lines).encode()),
    ],
    ids=["bom", "utf-16", "gb18030", "array", "gzip"],
)
def test_a_file_as_it_comes_gives_the_corpus_of_the_clean_file(lines, clean, write, save):
    assert list(convert("auto", write("dev.txt.gz", save(lines)))) == list(convert("durecdial", clean))


@pytest.mark.parametrize("kind", ["zip", "gztar"])
def test_an_archive_gives_the_bytes_of_its_folder(clean, write, mgcrs, tmp_path, kind):
    write("clean/README.txt", "about")
    write("clean/notes.json", '{"a": 1}')
    archive = shutil.make_archive(tmp_path / "packed", kind, clean.parent)
    mgcrs("convert", "durecdial", clean.parent, "-o", tmp_path / "a.parquet")
    assert "passed over" in mgcrs("convert", "durecdial", archive, "-o", tmp_path / "b.parquet").stderr
    assert (tmp_path / "a.parquet").read_bytes() == (tmp_path / "b.parquet").read_bytes()


@pytest.mark.parametrize("format_", ["durecdial", "tgredial", "mixedfs", "auto"])
@pytest.mark.parametrize("atomic_folder", [False, True])
@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12\n", "Git LFS pointer"),
        ("\n<!DOCTYPE html>\n<html><title>Sign in</title>", "web page"),
        ("404: Not Found", "error page"),
        ('[{"messages": [{"mess', "cut off"),
        ("", "is empty"),
        ('```json\n{"turns": []}\n```\n', "code fence"),
        (b"%PDF-1.7", "PDF"),
    ],
)
def test_a_file_that_is_not_the_data_is_named_for_what_it_is(write, format_, atomic_folder, content, cause):
    path = write("dev.json", content)
    with pytest.raises(DataError, match=rf"dev\.json.*{cause}"):
        convert(format_, path.parent if atomic_folder else path, skip_invalid=True)


@pytest.mark.parametrize(
    "format_", ["tgredial", "mixedfs", "kdconv", "risawoz", "dulemon", "unimind", "jsonl"]
)
def test_the_wrong_format_names_the_right_one(clean, format_):
    with pytest.raises(DataError, match=r"looks like DuRecDial.*`mgcrs convert durecdial`"):
        convert(format_, clean)


def test_other_corpora_are_not_taken_for_dulemon_or_kdconv(shared):
    with pytest.raises(DataError, match="looks like TG-ReDial"):
        convert("kdconv", shared / "tgredial-original/valid_data.pkl")
    with pytest.raises(DataError, match="looks like DuLeMon"):
        convert("durecdial", shared / "dulemon/both/dev.json")


@pytest.mark.parametrize("format_", ["durecdial", "auto"])
def test_a_split_of_a_folder_is_never_passed_over(clean, write, format_):
    write("clean/train.txt", "Access denied")
    with pytest.raises(DataError, match=r"train\.txt"):
        convert(format_, clean.parent)


def test_a_file_that_is_left_in_its_folder_is_named(clean, write, caplog):
    write("clean/chat.docx", "x")
    convert("auto", clean.parent)
    assert "passed over: chat.docx" in caplog.text


def test_auto_says_why_it_cannot_tell(write):
    with pytest.raises(DataError, match=r"cannot tell the format.*no known format: question, answer"):
        convert("auto", write("a.jsonl", [{"question": 1, "answer": 2}]))


def test_every_broken_record_is_listed_and_the_earlier_output_stays(lines, write, mgcrs, output):
    broken = [lines[0][:90], lines[1], '{"goal": "x"}', "[]", lines[2]]
    source = write("dev.txt", "\n".join(broken))
    write("out/c.parquet", "earlier")
    message = mgcrs("convert", "durecdial", source, "-o", output, status=1).stderr
    assert [number for number in range(1, 6) if f"dev.txt, line {number}:" in message] == [1, 3, 4]
    assert "cut off" in message
    assert "`conversation`" in message
    assert [path.read_text() for path in output.parent.iterdir()] == ["earlier"]

    mgcrs("convert", "durecdial", source, "-o", output, "--skip-invalid")
    skipped = [json.loads(line) for line in output.with_name("c.skipped.jsonl").read_text().splitlines()]
    assert len(mgcrs_data.load(output)) == 2
    assert ([entry["line"] for entry in skipped], skipped[0]["record"]) == ([1, 3, 4], broken[0])


def test_ids_depend_on_neither_name_nor_order_and_copies_are_numbered(lines, clean, write):
    ids = convert("durecdial", clean).column("id")
    other = convert("durecdial", write("other.txt", "\n".join([lines[1], lines[0], lines[1], lines[1]])))
    assert other.column("id") == [ids[1], ids[0], f"{ids[1]}-2", f"{ids[1]}-3"]
    assert not validate(other).errors


def test_repeated_ids_and_empty_turns_pass_with_a_warning_and_fail_validation(write, mgcrs, output):
    source = write("a.jsonl", [{"id": "x", "turns": [{"speaker": "user", "text": t}]} for t in ("a", " ")])
    warnings = mgcrs("convert", "mixedfs", source, "-o", output).stderr
    assert "the id of an earlier one" in warnings
    assert "an empty turn" in warnings
    assert {error.rule for error in validate(mgcrs_data.load(output)).errors} == {"repeated-id", "empty-turn"}


def test_the_split_option_overrides_the_name(clean, mgcrs, output):
    assert set(convert("durecdial", clean, split="test").column("split")) == {"test"}
    mgcrs("convert", "durecdial", clean, "-o", output, "--split", "later", status=2)
    mgcrs("convert", "durec", clean, "-o", output, status=2)


def test_a_kill_half_way_leaves_the_earlier_output(lines, write, output):
    source = write("dev.txt", "\n".join(lines * 2000))
    write("out/c.parquet", "earlier")
    with subprocess.Popen([*COMMAND, "convert", "durecdial", source, "-o", output]) as process:
        while process.poll() is None and not any(p.stat().st_size > 99 for p in output.parent.glob(".*")):
            time.sleep(0.01)
        process.kill()
    assert (process.returncode, output.read_text()) == (-9, "earlier")


@pytest.mark.parametrize("room", [10, 20_000])
def test_a_full_disk_leaves_the_earlier_output_and_says_so(shared, write, output, room):
    write("out/c.parquet", "earlier")
    done = subprocess.run(
        [*COMMAND, "convert", "dulemon", shared / "dulemon", "-o", output],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stderr) == (1, f"error: cannot write {output}: File too large\n")
    assert [path.read_text() for path in output.parent.iterdir()] == ["earlier"]


def test_converting_and_validating_do_not_import_pandas(clean, output):
    script = (
        "import sys, mgcrs_data; from mgcrs_data import corpus, formats;"
        "formats.convert_to_file('auto', *sys.argv[1:]); found = mgcrs_data.load(sys.argv[2] + '@dev');"
        "corpus.validate(found); corpus.stats(found); list(found); sys.exit('pandas' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script, clean, output], check=True)
