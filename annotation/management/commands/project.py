import sys
from argparse import ArgumentParser
from typing import Any

from annotation.accounts.services import people
from annotation.management import base
from annotation.management.progress import progress_bar
from annotation.models import Deletion, Project, Role
from annotation.projects.services import projects
from annotation.trash.services import purging
from annotation.trash.services.projects import delete_project, restore_project
from labeling.errors import InputError
from labeling.kinds import KIND_NAMES
from labeling.wording import counted
from labeling.workflow.policy import PRESETS


class Command(base.Command):
    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        create = actions.add_parser("create", help="create a project")
        create.add_argument("slug")
        create.add_argument("--kind", choices=KIND_NAMES, default=KIND_NAMES[0])
        create.add_argument("--name", default="")
        create.add_argument("--policy", choices=PRESETS, default="paper")
        member = actions.add_parser("member", help="add an account to a project, or change its role")
        member.add_argument("slug")
        member.add_argument("username")
        member.add_argument("--role", choices=Role.values, default=Role.ANNOTATOR)
        delete = actions.add_parser("delete", help="move a project to the trash")
        delete.add_argument("slug")
        delete.add_argument("--purge", action="store_true", help="remove it for good at once, with its files")
        delete.add_argument("--yes", action="store_true", help="do not ask first")
        restore = actions.add_parser("restore", help="bring a project back from the trash")
        restore.add_argument("slug")
        for action in (create, member, delete, restore, actions.add_parser("list", help="list the projects")):
            base.add_json_option(action)

    def handle(self, *, action: str, **options: Any) -> None:
        if action == "create":
            self._show(
                projects.create_project(
                    options["slug"],
                    options["kind"],
                    options["name"],
                    PRESETS[options["policy"]],
                    with_guidelines=True,
                )
            )
        elif action == "member":
            project, user, role = (
                self.project_named(options["slug"]),
                people.user_named(options["username"]),
                options["role"],
            )
            projects.set_role(project, user, Role(role))
            self.emit(
                {"slug": project.slug, "username": user.username, "role": role},
                f"{user.username}: {role} in {project.slug}",
            )
        elif action == "delete":
            self._delete(options["slug"], options["purge"], options["yes"])
        elif action == "restore":
            if not (deletion := _in_trash(options["slug"])):
                raise InputError(f"There is no project {options['slug']} in the trash.")
            restore_project(deletion, None)
            self._show(deletion.project)
        elif Project.objects.exists():
            for project in Project.objects.order_by("slug"):
                self._show(project)
        else:
            self.say(base.no_projects())

    def _delete(self, slug: str, purge: bool, yes: bool) -> None:
        deletion = _in_trash(slug)
        project = deletion.project if deletion else self.project_named(slug)
        releases = list(project.releases.filter(withdrawn_at=None).values_list("name", flat=True))
        if not yes and (purge or sys.stdin.isatty()):
            self._confirm(project, releases, purge)
        deletion = deletion or delete_project(project, None)
        if purge:
            if not deletion.is_purging:
                purging.begin_purge(deletion, None, releases)
            with progress_bar() as progress:
                purging.purge(deletion, progress)
        kept = f"{slug} is in the trash until {deletion.purge_at:%Y-%m-%d}."
        self.emit({"slug": slug, "purged": purge}, f"{slug} is gone." if purge else kept)

    def _confirm(self, project: Project, releases: list[str], purge: bool) -> None:
        if not sys.stdin.isatty():
            raise InputError("A purge cannot be undone. Add --yes to confirm it.")
        fate = "removed for good" if purge else "moved to the trash"
        self.say(f"{project.slug} will be {fate}, with {counted(project.samples.count(), 'image')}.")
        if releases:
            self.say(f"Its releases go with it: {', '.join(releases)}.")
        self.say("Type its slug to go on:")
        if sys.stdin.readline().strip() != project.slug:
            raise InputError("Nothing was deleted.")

    def _show(self, project: Project) -> None:
        self.emit(
            {"slug": project.slug, "name": project.name, "kind": project.kind_name},
            f"{project.slug} ({project.kind_name})",
        )


def _in_trash(slug: str) -> Deletion | None:
    return Deletion.objects.filter(kind=Deletion.Kind.PROJECT, project__slug=slug).first()
