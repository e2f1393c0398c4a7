from datetime import timedelta

from django.utils import timezone

from annotation.learning.queries.gold import unseen_gold
from annotation.models import Learning
from annotation.trash.services import purging


def numbers(cast, trash):
    return [model["number"] for model in trash.admin.get(f"{cast.url}/models/").json()]


def test_a_model_is_deleted_restored_and_purged_but_what_it_saw_is_remembered(cast, trash):
    parent, child = trash.model(1), trash.model(2)
    parent.labels.add(cast.gold().label)
    Learning.objects.update_or_create(project=cast.project, defaults={"active": child})
    assert trash.admin.post(f"{cast.url}/models/2/delete/").json()["code"] == "model_in_use"

    trash.admin.post(f"{cast.url}/models/1/delete/")
    assert numbers(cast, trash) == [2]
    assert trash.admin.get(f"{cast.url}/models/1/").status_code == 404
    trash.restore(trash.listed()[0]["id"])
    assert numbers(cast, trash) == [2, 1]

    trash.admin.post(f"{cast.url}/models/1/delete/")
    trash.purge(trash.listed()[0]["id"])
    assert [trash.has_file(model) for model in (parent, child)] == [False, True]
    assert (numbers(cast, trash), trash.listed()) == ([2], [])
    assert not unseen_gold(cast.project, child).exists()


def test_old_rejected_models_go_to_the_trash_by_themselves_once(cast, trash):
    old = {"created_at": timezone.now() - timedelta(days=31)}
    trash.model(1, was_promoted=True, **old)
    trash.model(2, was_promoted=False, **old)
    trash.model(3, was_promoted=False, was_chosen=True, **old)
    trash.model(4, was_promoted=False)
    trash.model(5, was_promoted=False, **old)
    purging.purge_expired()
    assert numbers(cast, trash) == [5, 4, 3, 1]
    trash.restore(trash.listed()[0]["id"])
    purging.purge_expired()
    assert trash.listed() == []
