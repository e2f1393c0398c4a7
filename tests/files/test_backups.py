import zipfile

import pytest

from tests.support.migrated import migrated
from tests.system.running import Line


def test_a_live_backup_restores_into_postgres_and_back_with_identical_exports(tmp_path, postgres):
    def exported(installation, name):
        installation.run("export", "line", tmp_path / name, "--format", "pbd5k", "--release", "first")
        return (tmp_path / name).read_bytes()

    original = migrated(tmp_path / "original")
    on_postgres = migrated(tmp_path / "postgres", postgres)
    on_sqlite = migrated(tmp_path / "sqlite")
    with original, on_postgres:
        line = Line(original)
        line.import_gold(tmp_path / "gold", 3)
        original.run("release", "line", "first")
        line.add_rows(3000)
        original.serve()
        with line.people_at_work():
            line.await_answers()
            line.acknowledged, before = [], line.acknowledged
            original.run("backup", tmp_path / "live.zip")
        on_postgres.run("restore", tmp_path / "live.zip")
        line.installation, line.acknowledged = on_postgres, before
        line.assert_nothing_lost()

        # Tokens still work, and new rows get new ids.
        on_postgres.serve()
        for api in line.annotators:
            api.url = on_postgres.url
        with line.people_at_work():
            line.await_answers()
            on_postgres.run("backup", tmp_path / "again.zip")
        on_sqlite.run("restore", tmp_path / "again.zip")
        assert exported(original, "a.zip") == exported(on_postgres, "b.zip") == exported(on_sqlite, "c.zip")
        assert on_sqlite.run("verify") == []

    with pytest.raises(RuntimeError, match="This installation is in use"):
        on_sqlite.run("restore", tmp_path / "live.zip")


def test_a_file_that_is_no_backup_is_refused(tmp_path):
    zipfile.ZipFile(tmp_path / "images.zip", "w").close()
    with pytest.raises(RuntimeError, match="is not a backup"):
        migrated(tmp_path / "home").run("restore", tmp_path / "images.zip")


def test_a_backup_replaces_no_file(tmp_path):
    (tmp_path / "labels.zip").write_text("a week's work")
    with pytest.raises(RuntimeError, match="exists already"):
        migrated(tmp_path / "home").run("backup", tmp_path / "labels.zip")
    assert (tmp_path / "labels.zip").read_text() == "a week's work"


def test_an_installation_without_files_can_be_backed_up(tmp_path):
    [row] = migrated(tmp_path / "home").run("backup", tmp_path / "backup.zip")
    assert (row["rows"], row["files"]) == (0, 0)
