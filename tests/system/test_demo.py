"""The wheel, installed outside the checkout, opens a working demo."""

import json
import subprocess
import sys

import requests

from benchmarks.installation import Installation, kill_tree
from benchmarks.support import ROOT


def test_the_demo_from_a_wheel_has_work_in_every_queue(tmp_path):
    target = tmp_path / "site-packages"
    options = ["--quiet", "--no-deps", "--no-build-isolation", "--no-compile", "--target", target]
    subprocess.run([sys.executable, "-m", "pip", "install", *options, ROOT], check=True)
    site = Installation(tmp_path / "home", {"PYTHONPATH": str(target)})
    outside = {"cwd": tmp_path, "env": site.environment}
    where = subprocess.check_output([sys.executable, "-c", "import annotation; print(annotation)"], **outside)
    assert str(target) in where.decode()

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
            for slug in ("demo", "demo-casings"):
                queues = browser.get(f"{site.url}/api/projects/{slug}/queues/").json()
                assert [task for task, count in queues.items() if count] == ["label", "vote", "adjudicate"]
        finally:
            kill_tree(demo)
