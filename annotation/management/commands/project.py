from argparse import ArgumentParser
from typing import Any

from annotation.accounts.services import people
from annotation.management import base
from annotation.models import Project, Role
from annotation.projects.services import projects
from labeling.kinds import KIND_NAMES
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
        for action in (create, member, actions.add_parser("list", help="list the projects")):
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
        elif Project.objects.exists():
            for project in Project.objects.order_by("slug"):
                self._show(project)
        else:
            self.say(base.no_projects())

    def _show(self, project: Project) -> None:
        self.emit(
            {"slug": project.slug, "name": project.name, "kind": project.kind_name},
            f"{project.slug} ({project.kind_name})",
        )
