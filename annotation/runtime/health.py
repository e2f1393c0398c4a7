"""Whether the services that an installation stands on can be used. Each problem names its setting."""

import os
from io import BytesIO

from django.conf import settings
from django.db import Error as DatabaseError
from django.db import connection

from annotation.files import storage
from annotation.runtime import outages
from labeling.errors import InputError


def database_problem() -> str | None:
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
    except DatabaseError as error:
        name = "PLATEMARK_DATABASE_URL" if connection.vendor == "postgresql" else "PLATEMARK_HOME"
        return f"The database in {name} cannot be used: {str(error).strip()}"
    return None


def storage_problem() -> str | None:
    try:
        storage.put("health", BytesIO(b"ok"))
    except Exception as error:  # boto raises many unrelated types
        name = "PLATEMARK_S3_BUCKET, at PLATEMARK_S3_ENDPOINT" if settings.S3_BUCKET else "PLATEMARK_HOME"
        return f"Files cannot be stored in {name}: {error}"
    return None


def redis_problem() -> str | None:
    if outages.REDIS.is_recent:
        return "Redis in PLATEMARK_REDIS_URL has just failed to answer."
    if settings.REDIS_URL:
        import redis

        try:
            client = redis.Redis.from_url(settings.REDIS_URL, socket_timeout=2, socket_connect_timeout=2)
            with client:
                client.ping()
        except redis.RedisError as error:
            outages.REDIS.note()
            return f"Redis in PLATEMARK_REDIS_URL cannot be used: {error}"
    return None


CHECKS = {"database": database_problem, "storage": storage_problem, "redis": redis_problem}


def check_at_start() -> None:
    problems = [problem for check in CHECKS.values() if (problem := check())]
    if settings.S3_BUCKET and not os.environ.get("PLATEMARK_SECRET_KEY"):
        problems.append("Machines that share no disk need one PLATEMARK_SECRET_KEY: 50 random characters.")
    if problems:
        raise InputError("\n".join(problems))
