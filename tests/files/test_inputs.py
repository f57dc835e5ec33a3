import gzip
import io
import pickle
import tarfile
import zipfile
from pathlib import Path

import pytest

from mgcrs_data.errors import DataError, UsageError
from mgcrs_data.files import InputFile, find_inputs, limits, read_pickle, read_text


def zipped(members):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return packed.getvalue()


def tarred(members):
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w:gz") as archive:
        for name, content in members.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return packed.getvalue()


@pytest.fixture
def contents(tmp_path):
    def find(content, name="download"):
        (tmp_path / name).write_bytes(content)
        with find_inputs(tmp_path / name) as files:
            return {str(file.relative): file.path.read_bytes() for file in files}

    return find


@pytest.mark.parametrize("pack", [zipped, tarred])
def test_an_archive_gives_its_files_by_name_without_litter(contents, pack):
    members = {"b/dev.txt.gz": gzip.compress(b"b"), "a.zip": zipped({"in.txt": b"a"}), "__MACOSX/._a": b"x"}
    assert list(contents(pack(members)).items()) == [("a.zip/in.txt", b"a"), ("b/dev.txt", b"b")]


def test_names_that_chinese_windows_packed_are_read(contents):
    packed = zipped({"ABCDEF.txt": b"x"}).replace(b"ABCDEF", "训练集".encode("gbk"))
    assert list(contents(packed)) == ["训练集.txt"]


@pytest.mark.parametrize("pack", [zipped, tarred])
@pytest.mark.parametrize("name", ["../out.txt", "/out.txt", "a/../../out.txt"])
def test_a_member_outside_the_archives_folder_is_refused(contents, pack, name):
    with pytest.raises(DataError, match="outside its own folder"):
        contents(pack({name: b"x"}))


@pytest.mark.parametrize("pack", [zipped, tarred, lambda members: gzip.compress(members["a"])])
@pytest.mark.parametrize("kept", [30, -200, -4])
def test_a_cut_off_archive_says_so(contents, pack, kept):
    with pytest.raises(DataError, match="cut off"):
        contents(pack({"a": str(list(range(2000))).encode()})[:kept])


@pytest.mark.parametrize("pack", [zipped, tarred, lambda members: gzip.compress(members["a"])])
def test_an_archive_that_unpacks_past_the_limit_is_refused(contents, pack, monkeypatch):
    monkeypatch.setattr(limits, "ANY_RATIO_BYTES", limits.MIB)
    with pytest.raises(DataError, match="limit of 400 times"):
        contents(pack({"a": bytes(4 * limits.MIB)}))


def test_archives_within_archives_have_a_limit(contents):
    with pytest.raises(DataError, match="limit of 3 archives"):
        contents(gzip.compress(gzip.compress(gzip.compress(gzip.compress(b"x")))))


def test_a_file_that_is_named_twice_is_read_once(tmp_path):
    (tmp_path / "a.txt").write_text("x")
    with find_inputs([tmp_path / "a.txt", tmp_path]) as files:
        assert len(files) == 1


def test_a_missing_path_is_wrong_usage(tmp_path):
    with pytest.raises(UsageError, match="no such file"), find_inputs(tmp_path / "none"):
        pass


def decoded(tmp_path, content, encoding=None):
    (path := tmp_path / "a.txt").write_bytes(content)
    return read_text(InputFile.at(path, encoding))


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32", "gbk", "gb18030"]
)
@pytest.mark.parametrize("text", ["id,话\n1,你好\n2,你好呀\n", "a\n" * 70_000 + "评分是3.9哦\n"], ids=len)
def test_text_is_the_same_in_every_encoding(tmp_path, encoding, text):
    assert decoded(tmp_path, text.replace("\n", "\r\n").encode(encoding)) == text


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1252", "We’re out of crêpes – that’ll be €5"),
        ("cp1252", "Pokémon"),
        ("cp950", "請問這裏有什麼好聽的歌曲"),
        ("cp932", "おすすめの映画はありますか"),
        ("gbk", "user,谢谢\nbot,一"),
        ("utf-8", "Have you seen Брат?"),
        ("utf-8", "Pokémon"),
    ],
)
def test_the_code_pages_of_windows_are_told_apart(tmp_path, encoding, text):
    assert decoded(tmp_path, text.encode(encoding)) == text


def test_a_named_encoding_settles_what_could_be_either_but_yields_to_a_mark(tmp_path):
    assert decoded(tmp_path, "一些".encode("gbk"), "GBK") == "一些"
    assert decoded(tmp_path, "一些".encode("utf-8-sig"), "GBK") == "一些"
    for name in ("klingon", "hex", ""):
        with pytest.raises(UsageError, match="not an encoding"):
            decoded(tmp_path, b"a", name)


def test_one_damaged_byte_does_not_garble_the_rest(tmp_path):
    with pytest.raises(DataError, match=r"line 2: .*not text"):
        decoded(tmp_path, "我想看电影\n".encode() + b"\xe9\n")


class Touch:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def unpickled(tmp_path, content):
    (path := tmp_path / "a.pkl").write_bytes(content)
    return read_pickle(InputFile.at(path))


@pytest.mark.parametrize("protocol", range(6))
def test_a_pickle_of_plain_data_is_read_as_json_would_hold_it(tmp_path, protocol):
    content = pickle.dumps({1: ({"乙", "b", "a"}, None)}, protocol)
    assert unpickled(tmp_path, content) == {"1": [["a", "b", "乙"], None]}


def test_a_pickle_cannot_run_code(tmp_path):
    with pytest.raises(DataError, match="could run code"):
        unpickled(tmp_path, pickle.dumps([Touch(tmp_path / "ran")]))
    assert not (tmp_path / "ran").exists()


def test_a_pickle_that_repeats_itself_endlessly_is_refused(tmp_path):
    value = ["x"]
    for _ in range(60):
        value = [value, value]
    with pytest.raises(DataError, match="limit of 100 times"):
        unpickled(tmp_path, pickle.dumps(value))
