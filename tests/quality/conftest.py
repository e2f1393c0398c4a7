import pytest

from annotation.quality.services.statistics import request_scoring
from tests.support.cast import run_jobs


@pytest.fixture
def read(cast):
    """`read(path)` is the admin's reply from under the project, once closed rounds are scored."""

    def get(path, **query):
        request_scoring()
        run_jobs()
        response = cast.client("admin").get(f"{cast.url}/{path}/", query)
        assert response.status_code == 200, response.content
        return response.json()

    return get
