import re

from rest_framework.permissions import SAFE_METHODS, BasePermission
from rest_framework.request import Request
from rest_framework.views import APIView

from annotation.access import ARCHIVED, require_role
from annotation.errors import Conflict
from annotation.models import Project, Role

# Besides reading. Who has access, and where results go, must always be open to change.
OPEN_WHEN_ARCHIVED = re.compile(
    r"/api/projects/[^/]+/((archive|delete|exports|inspect|inspect/gauge|guidelines/seen)/"
    r"|(members|stations|webhooks)/.*|models/\d+/station-file/)"
)
PROJECT_LOOKUPS = {"slug": "slug", "sample_id": "samples"}


class NotArchived(BasePermission):
    """Refuses changes to an archived project. Being the default, it also holds for every route to come."""

    def has_permission(self, request: Request, view: APIView) -> bool:
        named = {lookup: view.kwargs[name] for name, lookup in PROJECT_LOOKUPS.items() if name in view.kwargs}
        if not named or request.method in SAFE_METHODS or OPEN_WHEN_ARCHIVED.fullmatch(request.path_info):
            return True
        if project := Project.objects.filter(archived_at__isnull=False, **named).first():
            require_role(request.user, project, Role.ANNOTATOR)  # type: ignore[arg-type]
            raise Conflict(ARCHIVED)
        return True
