import os
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

import psutil
import pytest

from labeling.errors import InputError
from labeling.imaging import limits
from labeling.imaging.archives import KEPT_OPEN
from labeling.imaging.sources import Entry, unpack, walk


def zipped(members):
    file = BytesIO()
    with ZipFile(file, "w", ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return file.getvalue()


def write(folder, files):
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)


def contents(*paths):
    with walk(paths) as entries:
        return {entry.name: entry.read() for entry in entries}


def test_a_folder_and_its_zip_list_the_same_and_ignore_junk(tmp_path):
    files = {
        name: name.encode() for name in ("a/0.png", "b/0.png", "x.jpg", "x.png", "测试.JPG", "labels.csv")
    }
    junk = dict.fromkeys(["__MACOSX/a/._0.png", "a/._0.png", ".DS_Store", "b/Thumbs.db"], b"junk")
    write(tmp_path / "folder", files | junk)
    write(tmp_path, {"batch.ZIP": zipped(files | junk | {"a/": b""})})
    assert contents(tmp_path / "folder") == contents(tmp_path / "batch.ZIP") == files


def test_several_paths_keep_their_names_apart_and_list_each_file_once(tmp_path):
    write(tmp_path, {"a/0.png": b"a", "b/0.png": b"b", "c.zip": zipped({"0.png": b"c"})})
    found = contents(tmp_path / "a", tmp_path / "b/0.png", tmp_path / "c.zip", tmp_path / "a/0.png")
    assert found == {"a/0.png": b"a", "b/0.png": b"b", "c.zip/0.png": b"c"}


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        *((name, "gbk") for name in ("电池/测试.JPG", "左.png", "20220905_SN22341003D4_NG-3_左侧.png")),
        *((name, "cp850") for name in ("décran 1.png", "Größe.png", "créé.png", "ação.png", "año.png")),
        *((name, "cp932") for name in ("電池/検査.png", "ピンホール_01.png", "傷.png")),
        ("스크래치.png", "cp949"),
        *((name, "utf-8") for name in ("测试 é.png", "é.png", "左.png")),
    ],
)
def test_names_without_a_declared_encoding_survive(tmp_path, name, encoding):
    raw = name.encode(encoding)
    placeholder = "X" * len(raw)
    write(tmp_path, {"a.zip": zipped({placeholder: b"1"}).replace(placeholder.encode(), raw)})
    write(tmp_path / "unpacked", {os.fsdecode(raw): b"1"})
    assert contents(tmp_path / "a.zip") == contents(tmp_path / "unpacked") == {name: b"1"}


def test_names_cannot_climb_and_nothing_is_written(tmp_path):
    names = ["../../a.png", "/b.png", "C:\\scans\\c.png", "d\n.png"]
    write(tmp_path, {"in/a.zip": zipped(dict.fromkeys(names, b"1"))})
    assert set(contents(tmp_path / "in/a.zip")) == {"a.png", "b.png", "scans/c.png", "d_.png"}
    assert [path.name for path in tmp_path.rglob("*.*")] == ["a.zip"]


def test_one_damaged_member_does_not_stop_the_rest():
    data = bytearray(zipped({"a.png": b"a" * 999, "b.png": b"b"}))
    data[38] ^= 0xFF
    with unpack(Entry("batch.zip", lambda: BytesIO(data))) as (damaged, sound):
        assert sound.read() == b"b"
        with pytest.raises(InputError, match="damaged inside"):
            damaged.read()


@pytest.mark.parametrize(
    ("data", "limit", "cause"),
    [
        (zipped({"a": b"1"})[:-9], {}, "damaged or incomplete"),
        (zipped({"a": b"1" * 99}), {"MAX_ARCHIVE_BYTES": 50}, "unpacks to"),
        (zipped({"a": b"1" * 99}), {"MAX_FILE_BYTES": 50}, "The file is"),
        (zipped({"a": b"", "b": b""}), {"MAX_ARCHIVE_FILES": 1}, "limit of 1 files"),
        (
            zipped(dict.fromkeys(["a.zip", "b.zip"], zipped({"a": b""}))),
            {"MAX_ARCHIVE_FILES": 3},
            "limit of 3",
        ),
        (zipped({"a.zip": zipped({"b.zip": zipped({"c": b""})})}), {}, "too many others"),
    ],
    ids=["truncated", "archive size", "file size", "count", "count with inner archives", "nesting"],
)
def test_an_unusable_archive_is_one_entry_that_names_the_cause(monkeypatch, data, limit, cause):
    for name, value in limit.items():
        monkeypatch.setattr(limits, name, value)
    with (
        unpack(Entry("batch.zip", lambda: BytesIO(data))) as (entry,),
        pytest.raises(InputError, match=cause),
    ):
        entry.open()


def test_a_folder_of_zips_holds_few_files_open(tmp_path):
    write(tmp_path, {f"{n}.zip": zipped({"inner.zip": zipped({"a": bytes([n])})}) for n in range(60)})
    before = psutil.Process().num_fds()
    with walk([tmp_path]) as entries:
        assert {entry.read() for entry in entries} == {bytes([n]) for n in range(60)}
        assert psutil.Process().num_fds() <= before + KEPT_OPEN


def test_loops_pipes_and_missing_paths(tmp_path):
    (tmp_path / "loop").symlink_to(tmp_path)
    os.mkfifo(tmp_path / "pipe.png")
    with pytest.raises(InputError, match="pipe"):
        contents(tmp_path)
    with pytest.raises(InputError, match="nothing does not exist"):
        contents(tmp_path / "nothing")
