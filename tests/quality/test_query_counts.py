"""Each request of the scale benchmark, on a small seeded project. No count may depend on the size."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from rest_framework.test import APIClient

from annotation.models import User
from tests.support.page_requests import SLUG, requests_of_pages
from tests.support.seeds import seeding

MOST_QUERIES = {
    "queues": 8,
    "overview": 10,
    "people": 6,
    "person": 2,
    "analysis": 5,
    "gallery": 5,
    "suspects": 5,
    "history": 10,
}


@pytest.mark.django_db(transaction=True)
def test_pages_make_few_queries(monkeypatch):
    monkeypatch.setattr(seeding, "SCORED_IMAGES", 10)
    monkeypatch.setattr(seeding, "DAYS", 3)
    project = seeding.seed(SLUG, 150)
    client = APIClient()
    client.force_authenticate(User.objects.create(username="admin", is_site_admin=True))
    seat = project.seats.filter(task="label").earliest("id")
    for name, path in requests_of_pages(150, seat.user_id, seat.round.sample_id).items():
        with CaptureQueriesContext(connection) as queries:
            assert client.get(f"/api/{path}").status_code == 200
        assert len(queries) <= MOST_QUERIES[name.partition("_")[0]], name
