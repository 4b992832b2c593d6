import errno
import io
import os
import shutil
import stat

import pytest

from quatsal.files import outputs
from quatsal.files.outputs import Output, OutputError, write_file


@pytest.fixture
def old(tmp_path):
    (tmp_path / "a.csv").write_bytes(b"old")
    return tmp_path / "a.csv"


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def add(output, data):
    output.write(data)
    output.commit()


def test_a_new_file_grows_under_its_own_name(tmp_path):
    with Output(tmp_path / "a.csv") as output:
        add(output, b"one")
        assert contents(tmp_path) == {"a.csv": b"one"}
    assert output.saved == tmp_path / "a.csv"


def test_the_old_file_stands_until_the_new_one_is_whole(old):
    with Output(old, overwrite=True) as output:
        add(output, b"new")
        assert contents(old.parent) == {"a.csv": b"old", "a.partial.csv": b"new"}
    assert (contents(old.parent), output.saved) == ({"a.csv": b"new"}, old)


def test_a_failure_keeps_both_files_and_a_later_run_replaces_neither_partial_one(old):
    def fail(data):
        with Output(old, overwrite=True) as output:
            add(output, data)
            raise KeyError

    for data in b"first", b"second":
        with pytest.raises(KeyError):
            fail(data)
    write_file(old, "né", overwrite=True)
    assert contents(old.parent) == {
        "a.csv": "né".encode(),
        "a.partial.csv": b"first",
        "a.partial-2.csv": b"second",
    }


@pytest.mark.parametrize("name", ["a.csv", "new.csv"])
def test_a_full_disk_leaves_the_folder_as_it_was(old, monkeypatch, name):
    class FullDisk(io.FileIO):
        def write(self, data):
            super().write(data[:2])
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(outputs.io, "FileIO", FullDisk)
    with pytest.raises(OutputError, match=f"{name}: No space left on device$"):
        write_file(old.with_name(name), b"longer", overwrite=True)
    assert contents(old.parent) == {"a.csv": b"old"}


@pytest.mark.parametrize("name", ["a.csv", "new.csv"])
def test_a_second_run_is_refused_while_the_first_writes(old, name):
    path = old.with_name(name)
    with Output(path, overwrite=True) as first:
        with pytest.raises(OutputError, match="another run is writing it"):
            write_file(path, b"second", overwrite=True)
        add(first, b"first")
    assert contents(old.parent) == {"a.csv": b"old", name: b"first"}


def test_a_file_that_appears_meanwhile_is_not_replaced(tmp_path):
    output = Output(tmp_path / "a.png", growing=False)
    add(output, b"mine")
    write_file(tmp_path / "a.png", b"theirs")
    with pytest.raises(OutputError, match="exists"):
        output.close()
    assert contents(tmp_path) == {"a.png": b"theirs"}


@pytest.mark.skipif(os.name == "nt", reason="Windows keeps an open file where it is")
@pytest.mark.parametrize("step", [Output.commit, Output.close])
def test_a_file_that_is_gone_is_no_success(old, step):
    output = Output(old.with_name("b.csv"))
    add(output, b"new")
    shutil.rmtree(old.parent)
    with pytest.raises(OutputError, match="removed"):
        step(output)
    output.close(whole=False)
    assert output.saved is None


@pytest.mark.skipif(os.name == "nt", reason="needs links, permissions and pipes")
def test_links_permissions_and_pipes_stay_what_they_are(old):
    link, pipe = old.with_name("link.csv"), old.with_name("pipe.csv")
    link.symlink_to(old.name)
    old.chmod(0o600)
    write_file(link, b"new", overwrite=True)
    assert link.is_symlink()
    assert (old.read_bytes(), stat.S_IMODE(old.stat().st_mode)) == (b"new", 0o600)
    os.mkfifo(pipe)
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        write_file(pipe, b"through", overwrite=True)
        assert (reader.read(), pipe.is_fifo()) == (b"through", True)


def test_the_longest_name_can_be_replaced(tmp_path):
    path = tmp_path / ("é" * 125 + ".png")
    for data in b"old", b"new":
        write_file(path, data, overwrite=True)
    assert contents(tmp_path) == {path.name: b"new"}
