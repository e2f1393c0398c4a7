import os
import shutil

import hypothesis
import pytest
from django.utils import translation

from tests.support import conformance, servers
from tests.support.cast import Cast
from tests.support.migrated import migrated
from tests.support.paths import DATA

pytest_plugins = ["tests.support.browser.fixtures"]

# The same examples whenever the same tests are run.
hypothesis.settings.register_profile(
    "repeatable", derandomize=True, deadline=None, suppress_health_check=list(hypothesis.HealthCheck)
)
hypothesis.settings.load_profile("repeatable")


@pytest.fixture(scope="session")
def shared_data():
    if not DATA.is_dir():
        pytest.skip(f"no test data at {DATA}; set PLATEMARK_TEST_DATA")
    return DATA.resolve()


@pytest.fixture(autouse=True)
def replies_fit_the_schema():
    yield
    found = sorted(set(conformance.mismatches))
    conformance.mismatches.clear()
    assert not found, "\n".join(found)


@pytest.fixture(autouse=True)
def english_between_tests():
    """A request leaves its language active in the thread that answered it."""
    yield
    translation.deactivate()


@pytest.fixture
def cast(db):
    return Cast()


@pytest.fixture(scope="session")
def postgres():
    with servers.Postgres() as server:
        yield server


@pytest.fixture
def redis():
    with servers.Redis() as server:
        yield server


@pytest.fixture(scope="session")
def s3():
    with servers.SeaweedFS() if shutil.which("weed") else servers.S3() as server:
        yield server


@pytest.fixture(params=["sqlite", "postgres"])
def installation(request, tmp_path):
    """An empty installation on each database, with nothing running."""
    postgres = request.getfixturevalue("postgres") if request.param == "postgres" else None
    with migrated(tmp_path / "home", postgres) as installation:
        yield installation


def pytest_configure(config):
    config.addinivalue_line("markers", "api: uses Django's database in this process, without a browser")
    config.addinivalue_line("markers", "s3: uses an S3 server")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        has_database = item.get_closest_marker("django_db") or {"db", "transactional_db"} & {
            *item.fixturenames
        }
        if has_database and not {"browser", "visit", "installation"} & {*item.fixturenames}:
            item.add_marker("api")
        if "s3" in item.fixturenames:
            item.add_marker("s3")


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("CI") and reporter and reporter.stats.get("skipped"):
        reporter.write_line("\nIn CI, a skipped test is a failure.", red=True)
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
