"""Empty installations whose tables are copied from a template, because migrating takes seconds each time.

The tests of a first start, such as those of deployment and of the demo, use `Installation` itself.
"""

import atexit
import shutil
from functools import cache
from pathlib import Path
from tempfile import mkdtemp

from tests.support.installation import Installation
from tests.support.servers import Postgres

DATABASE = "platemark.sqlite3"


def migrated(home: Path, postgres: Postgres | None = None, **environment: str) -> Installation:
    if postgres:
        url = postgres.new_database(template=_postgres_template(postgres))
        return Installation(home, {"PLATEMARK_DATABASE_URL": url, **environment})
    home.mkdir(parents=True)
    # With its write-ahead log, if the last connection left one.
    for file in _sqlite_template().glob(f"{DATABASE}*"):
        shutil.copy(file, home)
    return Installation(home, environment)


@cache
def _sqlite_template() -> Path:
    template = Installation(Path(mkdtemp(prefix="platemark-template-")))
    atexit.register(shutil.rmtree, template.home)
    template.run("project", "list")
    return template.home


@cache
def _postgres_template(postgres: Postgres) -> str:
    url = postgres.new_database()
    Installation(postgres.folder / "template", {"PLATEMARK_DATABASE_URL": url}).run("project", "list")
    return url.rpartition("/")[2]
