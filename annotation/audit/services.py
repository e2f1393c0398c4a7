from collections.abc import Mapping
from typing import Any

from annotation.models import Action, AuditEntry, Project, User


def record(
    action: Action,
    user: User | None,
    project: Project | None = None,
    subject: str = "",
    before: Mapping[str, Any] | None = None,
    after: Mapping[str, Any] | None = None,
) -> None:
    """Call it in the transaction that makes the change.

    Given both `before` and `after`, it keeps only the values that differ, and writes nothing if none does.
    """
    if before is not None and after is not None:
        same = {name for name in before.keys() & after.keys() if before[name] == after[name]}
        before, after = ({name: side[name] for name in side if name not in same} for side in (before, after))
        if not (before or after):
            return
    AuditEntry.objects.create(
        action=action,
        user=user,
        project=project,
        project_slug=project.slug if project else "",
        subject=subject,
        before=dict(before or {}),
        after=dict(after or {}),
    )
