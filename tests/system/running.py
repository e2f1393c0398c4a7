"""A running project for tests that break things."""

import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from io import BytesIO

import requests

from tests.support.cast import plates
from tests.support.installation import wait_until

ROWS = "tests.support.seeds.rows"


class Line:
    def __init__(self, installation):
        self.installation = installation
        installation.run("project", "list")
        installation.call(f"{ROWS}:create_project_without_learning", "line")
        roles = {"admin": "admin", **{f"annotator{number}": "annotator" for number in (1, 2, 3)}}
        self.admin, *self.annotators = installation.accounts("line", **roles).values()
        self.acknowledged = []

    def add_rows(self, count):
        """Images without files: enough for the workflow."""
        self.installation.call(f"{ROWS}:add_images_without_files", "line", count)

    def import_gold(self, folder, count):
        self.installation.run("simulate", folder, "--count", count, "--seed", 1)
        self.installation.run("import", "line", folder, "--as", "gold")

    def age_jobs(self):
        """As if a minute had passed without word from any. A short limit would take slow workers for dead."""
        self.installation.call(f"{ROWS}:age_jobs")

    def start(self, path, body=None, **options):
        return self.admin.call("POST", f"projects/line/{path}", body, **options)

    def job(self, job):
        return self.admin.call("GET", f"jobs/{job['id']}/")

    def download(self, job):
        archive = zipfile.ZipFile(BytesIO(self.admin.get(f"exports/{job['id']}/").content))
        assert archive.testzip() is None
        return archive

    @contextmanager
    def people_at_work(self):
        """Annotators take and answer images whatever happens, and note what the server acknowledged."""
        stop = threading.Event()

        def work(api):
            while not stop.wait(0.01):
                with suppress(requests.RequestException):
                    reply = api.post("projects/line/next/", json={})
                    task = reply.json()["task"] if reply.ok else None
                    if task and api.post(f"seats/{task['id']}/answer/", json={"shapes": plates()}).ok:
                        self.acknowledged.append(task["id"])

        with ThreadPoolExecutor() as pool:
            working = [pool.submit(work, api) for api in self.annotators]
            try:
                yield
            finally:
                stop.set()
            for person in working:
                person.result()

    def await_answers(self, more=15):
        target = len(self.acknowledged) + more
        wait_until(lambda: len(self.acknowledged) >= target)

    def assert_nothing_lost(self):
        assert set(self.acknowledged) <= set(self.installation.call(f"{ROWS}:answered_seats"))
        assert len(set(self.acknowledged)) == len(self.acknowledged)
        assert self.installation.run("verify") == []
