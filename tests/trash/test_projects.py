from io import BytesIO

import pytest
from django.apps import apps
from django.core.management import CommandError, call_command

from annotation.accounts.services import people
from annotation.exchange.services import exports, releases
from annotation.exchange.services.imports import Options, import_labels
from annotation.files import storage
from annotation.intake.services import uploads
from annotation.models import AuditEntry, Job, Project
from annotation.quality.services.statistics import request_scoring
from tests.support.cast import ANNOTATORS, PASSWORD, Cast, plates
from tests.support.images.small_files import entries, frame, ingest, zipped


def test_a_deleted_project_is_gone_for_its_team_until_an_admin_restores_it(cast, trash):
    sample = cast.sample()
    held = cast.next("annotator1")
    assert trash.admin.post(f"{cast.url}/delete/").status_code == 204
    for path in (f"{cast.url}/", f"/api/samples/{sample.pk}/preview/"):
        assert trash.admin.get(path).status_code == 404
    assert cast.act("annotator1", held, "answer", shapes=plates()).status_code == 404
    assert cast.client("annotator1").get("/api/projects/").json() == []
    assert not Job.objects.filter(status__in=Job.ACTIVE).exists()

    people.create_user("owner", PASSWORD, is_site_admin=True)
    assert "trash" in cast.client("owner").post("/api/projects/", {"slug": "line"}).json()["detail"]
    assert cast.client("owner").get("/api/metrics/").status_code == 200

    [entry] = trash.admin.get("/api/trash/").json()
    for name in ("reviewer1", "outsider"):
        assert cast.client(name).get("/api/trash/").json() == []
        assert cast.client(name).post(f"/api/trash/{entry['id']}/restore/").status_code == 404
    trash.restore(entry["id"])
    assert cast.act("annotator1", held, "answer", shapes=plates()).status_code == 204


@pytest.mark.parametrize("by", ["api", "command"])
def test_a_purged_project_leaves_no_row_or_file_but_the_audit_log(cast, trash, by):
    def everything():
        models = set(apps.get_app_config("annotation").get_models(include_auto_created=True))
        rows = {model.__name__: model._base_manager.count() for model in models - {AuditEntry}}
        return rows, {file.name for file in storage.stored_files()}

    ingest(cast.project, {"shared.png": frame(21)})
    trash.run_jobs()
    before = everything()

    doomed = Cast("doomed")
    project, admin = doomed.project, doomed.user("admin")
    doomed.sample(frame(22))
    for name in ANNOTATORS:
        doomed.label(name, plates())
    doomed.dispute(pixels=frame(23))
    ingest(project, {"shared.png": frame(21), "own.png": frame(24), "broken.png": b"text"})
    import_labels(project, entries({"labels.csv": b"image,label,x,y\nown.png,anode,1,1"}), Options())
    trash.run_jobs()
    releases.start_release(project, "v1")
    request_scoring()
    trash.run_jobs()
    exports.start_export(project, "csv", None, False, admin)
    uploads.queue_upload(project, BytesIO(zipped({"0": b""})), ["waiting.png"], admin)
    trash.cast = doomed
    trash.delete(doomed.sample(frame(25)))
    trash.model(77).labels.set(project.samples.exclude(label=None).values_list("label", flat=True))

    if by == "api":
        trash.admin.post(f"{doomed.url}/delete/")
        trash.purge(trash.admin.get("/api/trash/").json()[0]["id"], withdraw_releases=["v1"])
    else:
        call_command("project", "delete", "doomed", "--purge", "--yes")
    rows, files = everything()
    assert rows == before[0]
    assert files <= before[1]
    assert trash.has_file(cast.project.samples.get())
    assert AuditEntry.objects.filter(project_slug="doomed", action="purged").count() == 1


def test_the_command_asks_first_and_can_purge_or_restore_later(cast):
    with pytest.raises(CommandError, match="--yes"):
        call_command("project", "delete", "line", "--purge")
    call_command("project", "delete", "line", "--yes")
    assert not Project.objects.exists()
    call_command("project", "restore", "line")
    assert Project.objects.exists()
    call_command("project", "delete", "line", "--yes")
    call_command("project", "delete", "line", "--purge", "--yes")
    assert not Project.with_trashed.exists()


def test_an_archived_project_can_be_read_and_exported_but_not_changed(cast, trash, tmp_path):
    gold, _ = cast.gold(), cast.sample()
    held = cast.next("annotator1")
    trash.admin.put(f"{cast.url}/archive/", {"is_archived": True})
    refused = [
        cast.act("annotator1", held, "answer", shapes=plates()),
        cast.client("annotator2").post(f"{cast.url}/next/", {"task": "label"}),
        trash.admin.patch(f"{cast.url}/", {"name": "Other"}),
        trash.admin.post(f"{cast.url}/trash/", {"ids": [gold.pk]}),
    ]
    assert [response.json()["code"] for response in refused] == ["archived"] * 4
    with pytest.raises(CommandError, match="archived"):
        call_command("ingest", "line", tmp_path)
    assert cast.client("outsider").patch(f"{cast.url}/", {}).status_code == 404
    assert trash.admin.get(f"{cast.url}/").json()["is_archived"]
    assert trash.admin.post(f"{cast.url}/exports/", {"format": "csv"}).status_code == 202
    trash.admin.put(f"{cast.url}/archive/", {"is_archived": False})
    assert cast.next("annotator2")
