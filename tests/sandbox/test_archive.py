import stat
import tempfile
import zipfile
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tutor.errors import TutorError
from tutor.sandbox import archive
from tutor.sandbox.archive import extract_zip


def zipped(folder, entries, compression=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(folder / "project.zip", "w", compression) as file:
        for name, content in entries.items():
            file.writestr(name, content)
    return folder / "project.zip"


def test_folders_are_unpacked_whichever_slash_they_use(tmp_path):
    extract_zip(zipped(tmp_path, {"a/model.py": "1", "a\\données.py": "2"}), tmp_path / "out")
    assert {path.name: path.read_text() for path in (tmp_path / "out/a").iterdir()} == {
        "model.py": "1",
        "données.py": "2",
    }


@pytest.mark.parametrize("name", ["../x", "a/../../x", "..\\x", "{tmp}/x", "C:/x"])
def test_a_path_that_leaves_the_folder_refuses_the_whole_zip(tmp_path, name):
    with pytest.raises(TutorError, match="outside its folder"):
        extract_zip(zipped(tmp_path, {"fine": "", name.format(tmp=tmp_path): ""}), tmp_path / "out")
    assert [path.name for path in tmp_path.iterdir()] == ["project.zip"]


def test_links_are_left_out(tmp_path):
    link = zipfile.ZipInfo("link")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    extract_zip(zipped(tmp_path, {link: "..", "fine": ""}), tmp_path / "out")
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["fine"]


@pytest.mark.parametrize("limit", ["MAX_BYTES", "MAX_ENTRIES"])
def test_a_zip_cannot_expand_without_limit(tmp_path, monkeypatch, limit):
    monkeypatch.setattr(archive, limit, 2)
    with pytest.raises(TutorError, match="unpacks to more than"):
        extract_zip(zipped(tmp_path, dict.fromkeys("abc", "x")), tmp_path / "out")


def test_no_file_is_replaced(tmp_path):
    (tmp_path / "mine").write_text("kept")
    with pytest.raises(TutorError, match="would replace"):
        extract_zip(zipped(tmp_path, {"mine": "lost"}), tmp_path)
    assert (tmp_path / "mine").read_text() == "kept"


def test_compression_that_cannot_be_bounded_is_refused(tmp_path):
    with pytest.raises(TutorError, match="compression"):
        extract_zip(zipped(tmp_path, {"a": "x"}, zipfile.ZIP_BZIP2), tmp_path / "out")


@given(st.integers(0, 150), st.binary(min_size=1, max_size=4))
def test_a_damaged_zip_gives_a_message_and_writes_only_in_its_folder(position, noise):
    with tempfile.TemporaryDirectory() as name:
        path = zipped(Path(name), {"a/model.py": "print(1)\n" * 9})
        data = path.read_bytes()
        path.write_bytes(data[:position] + noise + data[position + len(noise) :])
        with suppress(TutorError):
            extract_zip(path, Path(name, "out"))
        assert {found.name for found in Path(name).iterdir()} <= {"project.zip", "out"}
