"""What `platemark doctor` finds. It changes nothing but the health check's own file."""

import platform
import shutil
import sqlite3
from collections.abc import Iterator
from datetime import timedelta
from importlib.metadata import PackageNotFoundError, version

from django.conf import settings
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone
from django.utils.module_loading import import_string

from annotation.models import Job
from annotation.runtime import health
from labeling.findings import Finding

PACKAGES = ("platemark", "django", "numpy", "torch", "timm", "onnxruntime")
LEAST_FREE_BYTES = 5 * 10**9
LONGEST_WAIT = timedelta(minutes=10)


def findings() -> Iterator[Finding]:
    yield _versions()
    yield from _database()
    yield _storage()
    yield _redis()
    yield _disk()
    try:
        yield from import_string("mlworker.diagnosis.findings")()
    except Exception as error:  # A broken torch raises anything as it loads.
        yield Finding("networks", f"They cannot be loaded: {error}", "Install Platemark again.")


def _versions() -> Finding:
    try:
        listed = ", ".join(f"{name} {version(name)}" for name in PACKAGES)
    except PackageNotFoundError as error:
        return Finding("versions", f"{error.name} is not installed.", "Install Platemark again.")
    return Finding("versions", f"{listed}, Python {platform.python_version()} on {platform.platform()}")


def _database() -> Iterator[Finding]:
    if problem := health.database_problem():
        yield Finding("database", problem, "Start the database, or correct that setting.")
        return
    name = f"SQLite {sqlite3.sqlite_version}" if connection.vendor == "sqlite" else connection.display_name
    executor = MigrationExecutor(connection)
    if executor.migration_plan(executor.loader.graph.leaf_nodes()):
        yield Finding("database", f"{name}. Its tables are made or upgraded at the next start.")
        return
    yield Finding("database", name)
    queued = Job.objects.filter(status=Job.Status.QUEUED)
    is_stuck = queued.filter(created_at__lt=timezone.now() - LONGEST_WAIT).exists()
    if is_stuck and not Job.objects.filter(status=Job.Status.RUNNING).exists():
        yield Finding(
            "jobs", "Jobs have waited for long, and none runs.", "Start `platemark worker` or `serve`."
        )
    else:
        yield Finding("jobs", f"{queued.count()} waiting")


def _storage() -> Finding:
    if problem := health.storage_problem():
        return Finding("storage", problem, "Check that it exists, and that this account may write to it.")
    return Finding(
        "storage", f"the S3 bucket {settings.S3_BUCKET}" if settings.S3_BUCKET else str(settings.HOME)
    )


def _redis() -> Finding:
    if problem := health.redis_problem():
        return Finding("redis", problem, "Start Redis, or unset that setting to use the built-in worker.")
    return Finding("redis", "It answers." if settings.REDIS_URL else "Not used; the worker is built in.")


def _disk() -> Finding:
    free = shutil.disk_usage(settings.HOME).free
    advice = "Make room, or move PLATEMARK_HOME to a larger disk." if free < LEAST_FREE_BYTES else ""
    return Finding("disk", f"{free / 1e9:.1f} GB free", advice)
