from io import BytesIO

import pytest
from django.core.files.storage import default_storage

from annotation.files import storage
from annotation.jobs.handlers import HANDLERS
from annotation.jobs.waiting import wait_for
from annotation.models import Deletion, Job
from tests.support.cast import run_jobs

NEED_A_NETWORK = [kind for kind, handler in HANDLERS.items() if handler.queue != "cpu"]


class Trash:
    """The trash, as a project's admin uses it through the API."""

    def __init__(self, cast):
        self.cast, self.admin = cast, cast.client("admin")

    def delete(self, *samples):
        job = self.admin.post(f"{self.cast.url}/trash/", {"ids": [sample.pk for sample in samples]}).json()
        assert job["result"] == {"deleted": len(samples)}
        return Deletion.objects.latest("id").pk

    def restore(self, entry, **body):
        return self.admin.post(f"/api/trash/{entry}/restore/", body)

    def purge(self, entry, **body):
        response = self.admin.post(f"/api/trash/{entry}/purge/", body)
        self.run_jobs()
        return response

    def run_jobs(self):
        wait_for(Job.objects.exclude(kind__in=NEED_A_NETWORK))
        Job.objects.filter(kind__in=NEED_A_NETWORK).delete()
        run_jobs()

    def listed(self):
        return self.admin.get(f"{self.cast.url}/trash/").json()

    def model(self, number, **fields):
        file = BytesIO(f"model {number}".encode())
        name = storage.put(f"models/{storage.sha256_of(file)}.safetensors", file)
        return self.cast.project.trained_models.create(number=number, origin="trained", file=name, **fields)

    @staticmethod
    def has_file(row):
        return default_storage.exists(row.file)


@pytest.fixture
def trash(cast):
    return Trash(cast)
