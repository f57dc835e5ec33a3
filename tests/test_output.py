import pytest

from mgcrs_data.errors import MgcrsError, UsageError
from mgcrs_data.output import whole_file, whole_folder


def test_a_failed_write_leaves_the_earlier_file_and_nothing_else(tmp_path):
    def write_until_the_disk_is_full():
        with whole_file(tmp_path / "out") as file:
            file.write(b"new")
            raise OSError(28, "No space left on device")

    (tmp_path / "out").write_bytes(b"old")
    with pytest.raises(MgcrsError, match=r"cannot write .*out: No space left"):
        write_until_the_disk_is_full()
    assert [(path.name, path.read_bytes()) for path in tmp_path.iterdir()] == [("out", b"old")]


def test_a_folder_appears_at_the_end_and_is_never_replaced(tmp_path):
    with whole_folder(tmp_path / "run") as draft:
        (draft / "result").write_text("1")
        assert not (tmp_path / "run").exists()
    with pytest.raises(UsageError, match="already exists"), whole_folder(tmp_path / "run"):
        pass
    assert (tmp_path / "run" / "result").read_text() == "1"
