import os

import pytest

from labeling.disk import whole_file


def test_a_file_appears_only_when_it_is_whole(tmp_path):
    path = tmp_path / "new" / "file"
    with whole_file(path, 0o600) as file:
        file.write(b"all")
        assert not path.exists()
    assert path.read_bytes() == b"all"
    assert path.stat().st_mode & 0o777 == 0o600


def test_a_failed_write_leaves_only_the_earlier_file(tmp_path, monkeypatch):
    def full_disk(descriptor):
        raise OSError("No space left on device")

    (tmp_path / "file").write_bytes(b"earlier")
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(OSError, match="No space"), whole_file(tmp_path / "file") as file:
        file.write(b"later")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"earlier"]
