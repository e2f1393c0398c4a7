"""What all kinds of deletion share."""

from typing import Any

from annotation.audit import services as audit
from annotation.errors import Conflict
from annotation.models import Action, Deletion, User

SHOWN_NAMES = 3


def lock_restorable(deletion: Deletion) -> None:
    """Taken after the project's locks and before the samples'."""
    current = Deletion.objects.select_for_update().filter(pk=deletion.pk).first()
    if current is None:
        raise Conflict("not_in_trash", "This is no longer in the trash.")
    if current.is_purging:
        raise Conflict("purging", "This is being purged, and can no longer be restored.")


def record(action: Action, deletion: Deletion, user: User | None, subject: str = "", **values: Any) -> None:
    if deletion.note and action == Action.DELETED:
        values["note"] = deletion.note
    audit.record(
        action, user, deletion.project, subject or deletion.name, after={"kind": deletion.kind, **values}
    )


def first_names(names: list[str]) -> str:
    return ", ".join(names[:SHOWN_NAMES]) + (", …" if len(names) > SHOWN_NAMES else "")
