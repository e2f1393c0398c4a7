"""Runs inside an installation: many accounts at once, without the cost of hashing passwords."""

from annotation.accounts.services import people
from annotation.models import Project, Role, User
from annotation.projects.services import projects


def create_tokens(slug: str | None, roles: dict[str, str]) -> dict[str, str]:
    tokens = {}
    for name, role in roles.items():
        user = User.objects.create(username=name, password="!", is_site_admin=role == Role.ADMIN)
        if slug:
            projects.set_role(Project.objects.get(slug=slug), user, Role(role))
        tokens[name] = people.create_token(user, "Benchmark")[1]
    return tokens
