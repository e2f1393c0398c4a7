"""What every command is built from."""

import fcntl
import sys
from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from typing import Any

import orjson
from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.management import BaseCommand, CommandError, CommandParser, call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.db.models import QuerySet
from tqdm import tqdm

from annotation.access import ARCHIVED
from annotation.cli import COMMANDS
from annotation.errors import Conflict
from annotation.exchange.queries.splits import about_to_move
from annotation.jobs.waiting import wait_for
from annotation.management.progress import bar
from annotation.models import Job, Project
from annotation.runtime import health
from labeling.errors import InputError

CHANGE_A_PROJECT = ("ingest", "import", "release", "train")


class Command(BaseCommand):
    """Subclasses write `add_arguments` and `handle`. An `InputError` becomes a one-line message."""

    requires_system_checks = []
    suppressed_base_arguments = {
        "--version",
        "--verbosity",
        "--settings",
        "--pythonpath",
        "--traceback",
        "--no-color",
        "--force-color",
    }
    # Without it, `project_named` still prepares the database when it is called.
    needs_database = True
    as_json = False

    def create_parser(self, prog_name: str, subcommand: str, **options: Any) -> CommandParser:
        self.name, self.help = subcommand, COMMANDS[subcommand]
        parser = super().create_parser(prog_name, subcommand, **options)
        add_json_option(parser)
        return parser

    def execute(self, *arguments: Any, **options: Any) -> str | None:
        self.as_json = options.get("json", False)
        try:
            if self.needs_database:
                prepare_database()
            return super().execute(*arguments, **options)
        except (InputError, Conflict) as error:
            raise CommandError(error) from error
        except ValidationError as error:
            raise CommandError(" ".join(error.messages)) from error
        except BrokenPipeError:
            # Whoever was reading, such as `head`, has seen enough.
            raise
        except OSError as error:
            raise CommandError(f"{error.filename}: {error.strerror}" if error.filename else error) from error

    def emit(self, row: Mapping[str, Any], text: str) -> None:
        """One result: a JSON line with `--json`, and `text` otherwise."""
        line = orjson.dumps(row, option=orjson.OPT_SERIALIZE_NUMPY).decode() if self.as_json else text
        with tqdm.external_write_mode(nolock=True):
            self.stdout.write(line)
            self.stdout.flush()

    def say(self, text: str) -> None:
        """A remark for people. It goes to standard error when standard output is JSON."""
        stream = self.stderr if self.as_json else self.stdout
        stream.write(text, style_func=str)
        stream.flush()

    def project_named(self, slug: str) -> Project:
        if not self.needs_database:
            prepare_database()
        try:
            project = Project.objects.get(slug=slug)
        except Project.DoesNotExist:
            # The slug or the home is as likely to be mistyped as the project is to be missing.
            others = ", ".join(Project.objects.order_by("slug").values_list("slug", flat=True))
            known = f"The projects are: {others}." if others else no_projects()
            raise InputError(f"There is no project {slug}. {known}") from None
        if project.archived_at and self.name in CHANGE_A_PROJECT:
            raise Conflict(ARCHIVED)
        return project

    def warn_of_moves(self, project: Project) -> None:
        if moving := about_to_move(project):
            self.say(f"{moving:,} held-out images have a view or a copy in another split, and join it.")

    def wait(self, job: Job, *followers: str) -> Job:
        """See a job through, and then the project's jobs of the kinds that it leads to."""
        self._wait_for(Job.objects.filter(pk=job.pk))
        job.refresh_from_db()
        if job.status != Job.Status.DONE:
            raise CommandError(job.error or f"The {job.kind} job was cancelled.")
        self._wait_for(job.project.jobs.filter(kind__in=followers))
        return job

    def _wait_for(self, jobs: QuerySet[Job]) -> None:
        with bar() as drawn:

            def show(job: Job) -> None:
                waiting = "waiting for a worker" if job.status == Job.Status.QUEUED else job.message
                drawn.n, drawn.total = job.done, job.total or None
                drawn.set_description(f"{job.kind} {waiting}".strip())

            wait_for(jobs, None if drawn.disable else show)


def no_projects() -> str:
    return f"The installation in {settings.HOME} has no projects yet; `platemark project create` makes one."


def add_json_option(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--json", action="store_true", default=SUPPRESS, help="print JSON Lines and nothing else"
    )


def whole_number(least: int, most: int) -> Callable[[str], int]:
    """The type of an option that has a range."""

    def parse(text: str) -> int:
        if not (text.isdecimal() and least <= int(text) <= most):
            raise ArgumentTypeError(f"must be a whole number from {least} to {most}")
        return int(text)

    return parse


def prepare_database() -> None:
    if problem := health.database_problem():
        raise InputError(problem)
    executor = MigrationExecutor(connection)
    if executor.migration_plan(executor.loader.graph.leaf_nodes()):
        if executor.loader.applied_migrations:
            print("Upgrading the database. A large one takes a minute or more.", file=sys.stderr)
        with _migration_lock():
            call_command("migrate", verbosity=0, skip_checks=True)


@contextmanager
def _migration_lock() -> Iterator[None]:
    """Processes that start together, on one machine or on several, migrate one at a time."""
    if connection.vendor == "postgresql":
        # An open transaction holds it, because a pooler such as PgBouncer keeps a session for no longer.
        with closing(connection.copy()) as holder, holder.cursor() as cursor:
            holder.set_autocommit(False)
            cursor.execute("SELECT pg_advisory_xact_lock(hashtext('platemark migrations'))")
            yield
            holder.rollback()
    else:
        with (settings.HOME / "migration.lock").open("a") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield
