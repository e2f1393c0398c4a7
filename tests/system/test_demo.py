"""The wheel, installed outside the checkout, opens a working demo."""

import json
import os
import subprocess
import sys
from contextlib import suppress

import pytest
import requests
from django.core.exceptions import ImproperlyConfigured

from annotation.demo.home import switch_to_demo_home, whole_demo
from tests.support.installation import Installation, kill_tree
from tests.support.paths import ROOT


def test_the_demo_from_a_wheel_has_work_in_every_queue(tmp_path):
    target = tmp_path / "site-packages"
    options = ["--quiet", "--no-deps", "--no-build-isolation", "--no-compile", "--target", target]
    subprocess.run([sys.executable, "-m", "pip", "install", *options, ROOT], check=True)
    site = Installation(tmp_path / "home", {"PYTHONPATH": str(target)})
    outside = {"cwd": tmp_path, "env": site.environment}
    where = subprocess.check_output([sys.executable, "-c", "import annotation; print(annotation)"], **outside)
    assert str(target) in where.decode()

    site.run("project", "create", "real")
    command = [target / "bin" / "platemark", "demo", "--port", str(site.port), "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, **outside) as demo, requests.Session() as browser:
        try:
            started = json.loads(demo.stdout.readline())
            browser.trust_env = False
            assert "/static/app.js" in browser.get(site.url).text
            assert browser.get(f"{site.url}/static/app.js").ok
            assert browser.get(f"{site.url}/api/docs/").ok
            browser.post(
                f"{site.url}/api/session/",
                json={"username": "demo-admin", "password": started["password"]},
                headers={"X-CSRFToken": browser.cookies["platemark_csrf"]},
            ).raise_for_status()
            assert len(browser.get(f"{site.url}/api/projects/").json()) == 2
            for slug in ("demo", "demo-casings"):
                queues = browser.get(f"{site.url}/api/projects/{slug}/queues/").json()
                assert [task for task, count in queues.items() if count] == ["label", "vote", "adjudicate"]
        finally:
            kill_tree(demo)
    assert [row["slug"] for row in site.run("project", "list")] == ["real"]
    assert site.call("tests.support.seeds.rows:count_users") == 0


@pytest.fixture
def environment(monkeypatch, tmp_path):
    monkeypatch.setattr(os, "environ", {"PLATEMARK_HOME": str(tmp_path)})
    return os.environ


def test_the_demo_leaves_a_real_database_queue_and_bucket_alone(environment, tmp_path):
    environment |= {
        f"PLATEMARK_{name}": "real" for name in ("DATABASE_URL", "REDIS_URL", "S3_BUCKET", "WEIGHTS")
    }
    for _ in range(2):
        switch_to_demo_home()
        ours = {name: value for name, value in environment.items() if name.startswith("PLATEMARK_")}
        assert ours == {"PLATEMARK_HOME": str(tmp_path / "demo"), "PLATEMARK_WEIGHTS": "real"}


def test_the_demo_takes_no_folder_that_is_not_its_own(environment, tmp_path):
    (tmp_path / "demo").mkdir()
    (tmp_path / "demo" / "platemark.sqlite3").touch()
    with pytest.raises(ImproperlyConfigured, match="holds other files"):
        switch_to_demo_home()
    with pytest.raises(ImproperlyConfigured, match="not the demo's home"), whole_demo(tmp_path / "demo"):
        pass


def test_an_interrupted_demo_is_built_again_and_a_whole_one_is_kept(environment, tmp_path):
    switch_to_demo_home()
    home, seen = tmp_path / "demo", []
    for is_interrupted in (True, False, False):
        with suppress(KeyboardInterrupt), whole_demo(home) as is_built:
            seen.append((is_built, (home / "platemark.sqlite3").exists()))
            (home / "platemark.sqlite3").touch()
            if is_interrupted:
                raise KeyboardInterrupt
    assert seen == [(False, False), (False, False), (True, True)]
