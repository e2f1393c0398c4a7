import json
from collections.abc import Iterator
from datetime import date

from django.db.models import Q, QuerySet
from django.utils import timezone

from annotation.models import AuditEntry, Project
from labeling.formats.tables import quoted

CSV_HEAD = ("at", "user", "project", "action", "subject", "before", "after")
ROWS_AT_ONCE = 1000


def entries_of(
    project: Project | None,
    action: str = "",
    user: str = "",
    search: str = "",
    since: date | None = None,
    until: date | None = None,
) -> QuerySet[AuditEntry]:
    """The newest first. Without a project, those of the whole site."""
    wanted = {
        "project": project,
        "action": action,
        "user__username__iexact": user,
        "at__date__gte": since,
        "at__date__lte": until,
    }
    found = AuditEntry.objects.filter(**{lookup: value for lookup, value in wanted.items() if value})
    if search:
        found = found.filter(Q(subject__icontains=search) | Q(project_slug__icontains=search))
    return found.select_related("user").order_by("-id")


def csv_lines(entries: QuerySet[AuditEntry]) -> Iterator[str]:
    """Read a page at a time, so that a slow download keeps no query open."""
    # Without the byte order mark, Excel takes the file for the local code page.
    yield "\ufeff" + ",".join(CSV_HEAD) + "\r\n"
    rest = entries
    while page := list(rest[:ROWS_AT_ONCE]):
        yield "".join(",".join(map(quoted, _cells(entry))) + "\r\n" for entry in page)
        rest = entries.filter(pk__lt=page[-1].pk)


def _cells(entry: AuditEntry) -> list[str]:
    at = timezone.localtime(entry.at).isoformat(timespec="seconds")
    values = [json.dumps(side, ensure_ascii=False) if side else "" for side in (entry.before, entry.after)]
    username = entry.user.username if entry.user else ""
    return [at, username, entry.project_slug, entry.action, entry.subject, *values]
