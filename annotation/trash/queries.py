from django.db.models import Count, Exists, OuterRef, QuerySet

from annotation.models import Deletion, Project, Release, ReleaseItem, Role, Sample, User


def project_trash(project: Project) -> QuerySet[Deletion]:
    return _listed(project.deletions.all())


def deleted_projects(user: User) -> QuerySet[Deletion]:
    """Those that this person may restore."""
    deletions = Deletion.objects.filter(kind=Deletion.Kind.PROJECT)
    if not user.is_site_admin:
        deletions = deletions.filter(project__memberships__user=user, project__memberships__role=Role.ADMIN)
    return _listed(deletions)


def images_of(deletion: Deletion) -> QuerySet[Sample]:
    return Sample.with_trashed.filter(trashed__deletion=deletion).order_by("id")


def releases_holding(deletion: Deletion) -> QuerySet[Release]:
    """The releases that purging it would withdraw."""
    releases = Release.objects.filter(project=deletion.project_id, withdrawn_at=None).order_by("id")
    if deletion.kind == Deletion.Kind.PROJECT:
        return releases
    held = ReleaseItem.objects.filter(release=OuterRef("pk"), sample__trashed__deletion=deletion)
    return releases.filter(Exists(held))


def unreleased(images: QuerySet[Sample]) -> QuerySet[Sample]:
    return images.filter(
        ~Exists(ReleaseItem.objects.filter(sample=OuterRef("pk"), release__withdrawn_at=None))
    )


def _listed(deletions: QuerySet[Deletion]) -> QuerySet[Deletion]:
    listed = deletions.select_related("project", "user", "model").annotate(image_count=Count("images"))
    return listed.order_by("-id")
