import csv
import io
import json

from django.utils import timezone

from annotation.accounts.services import people
from annotation.audit import queries
from annotation.audit import services as audit
from annotation.models import Action, AuditEntry
from annotation.projects.services import guidelines
from tests.support.cast import PASSWORD, plates


def test_only_what_changed_is_kept(cast):
    AuditEntry.objects.all().delete()
    for limit in (1, 2):
        before, after = {"limit": 1, "same": 0}, {"limit": limit, "same": 0}
        audit.record(Action.LIMITS_CHANGED, cast.user("admin"), cast.project, before=before, after=after)
    [entry] = cast.client("admin").get(f"{cast.url}/audit/").json()["entries"]
    assert (entry["user"], entry["before"], entry["after"]) == ("admin", {"limit": 1}, {"limit": 2})


def test_each_edit_of_gold_has_its_own_reason_even_if_it_is_the_same(cast):
    sample = cast.gold()
    for anodes in (5, 6):
        sample.refresh_from_db()
        edit = {"shapes": plates(anodes), "replaces": sample.label_id, "reason": "A tip was missed"}
        cast.client("admin").post(f"/api/samples/{sample.pk}/gold/", edit)
    entries = AuditEntry.objects.filter(action=Action.GOLD_EDITED)
    assert [(e.before.get("reason"), e.after["reason"]) for e in entries] == [(None, "A tip was missed")] * 2


def test_an_action_on_images_names_them(cast):
    sample, admin = cast.gold(), cast.client("admin")
    admin.post(f"{cast.url}/samples/actions/", {"action": "reopen", "ids": [sample.pk], "reason": "Wrong"})
    [entry] = admin.get(f"{cast.url}/audit/", {"search": sample.name}).json()["entries"]
    assert entry["action"] == "images_reopened"


def test_guidelines_are_on_record_as_they_were_and_as_they_are(cast):
    for text in ("Mark tips.", "Mark every tip."):
        guidelines.save(cast.project, text, cast.user("admin"))
    entry = AuditEntry.objects.latest("id")
    assert (entry.before["text"], entry.after["text"]) == ("Mark tips.", "Mark every tip.")


def test_accounts_and_tokens_are_on_record_without_their_secrets(cast):
    people.create_user("owner", PASSWORD, is_site_admin=True)
    owner, user = cast.client("owner"), cast.user("annotator1")
    secret = cast.client("annotator1").post("/api/tokens/", {"name": "Script"}).json()["secret"]
    owner.patch(f"/api/users/{user.pk}/", {"password": "another long one", "is_site_admin": True})
    page = owner.get("/api/audit/", {"search": "annotator1"})
    assert [(e["user"], e["action"], e["before"], e["after"]) for e in page.json()["entries"][:4]] == [
        ("owner", "token_revoked", {"token": "Script"}, {}),
        ("owner", "password_reset", {}, {}),
        ("owner", "account_changed", {"is_site_admin": False}, {"is_site_admin": True}),
        ("annotator1", "token_created", {}, {"token": "Script"}),
    ]
    assert secret not in page.text
    assert "another long one" not in page.text
    assert not cast.client("admin").get(f"{cast.url}/audit/", {"action": "token_created"}).json()["count"]


def test_the_download_follows_the_filters_and_keeps_text_as_text(cast, monkeypatch):
    monkeypatch.setattr(queries, "ROWS_AT_ONCE", 2)
    after = {"reason": '负极, "tip"\n2'}
    for name in ("admin", "admin", "reviewer1", "admin"):
        audit.record(Action.GOLD_EDITED, cast.user(name), cast.project, "=1+1.png", after=after)

    def rows(**filters):
        response = cast.client("admin").get(
            f"{cast.url}/audit/download/", {"action": "gold_edited", **filters}
        )
        return list(csv.DictReader(io.StringIO(response.getvalue().decode("utf-8-sig"), newline="")))

    today = timezone.localdate()
    found = rows(user="ADMIN", since=today, until=today)
    assert [(row["subject"], json.loads(row["after"])) for row in found] == [("'=1+1.png", after)] * 3
    assert rows(until="2000-01-01") == []
