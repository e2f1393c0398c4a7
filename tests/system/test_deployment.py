"""The compose file's services, run as local processes that share no disk."""

import re
import subprocess
import sys
import tomllib
from contextlib import ExitStack
from itertools import chain
from pathlib import Path

import pytest
import yaml
from packaging.requirements import Requirement

from labeling.simulation.products import Product
from tests.support.crew import write_frames
from tests.support.installation import Installation, wait_until
from tests.support.paths import ROOT

COMPOSE = yaml.safe_load((ROOT / "docker" / "compose.yaml").read_text())
DOCKERFILE = (ROOT / "docker" / "Dockerfile").read_text()
SECRET_KEY = "only for tests, and long and varied enough for the deployment check"


def test_every_container_is_checked_and_ours_do_not_run_as_root():
    stages = dict(re.findall(r"^FROM \S+ AS (\S+)$(.*?)(?=^FROM |\Z)", DOCKERFILE, re.MULTILINE | re.DOTALL))
    overlay = yaml.safe_load((ROOT / "docker" / "compose.gpu.yaml").read_text())
    assert set(overlay["services"]) <= set(COMPOSE["services"])
    services = [*COMPOSE["services"].values(), *overlay["services"].values()]
    built = [(service["image"], service["build"]["target"]) for service in services if "build" in service]
    assert built == [("platemark:cpu", "cpu"), ("platemark:gpu", "gpu")]
    for service in services:
        if target := dict(built).get(service["image"]):
            assert "\nUSER platemark\n" in stages[target]
            assert "\nHEALTHCHECK " in stages[target]
        else:
            assert service["healthcheck"]["test"]
        assert set(service.get("depends_on", ())) <= set(COMPOSE["services"])


def test_the_lock_fits_every_requirement_and_names_no_registry():
    lock = (ROOT / "constraints.txt").read_text()
    pins = [Requirement(line) for line in lock.splitlines() if not line.startswith("#")]
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    listed = map(Requirement, chain(project["dependencies"], *project["optional-dependencies"].values()))
    for needed in (needed for needed in listed if needed.name != project["name"]):
        versions = [spec.version for pin in pins if pin.name == needed.name for spec in pin.specifier]
        assert versions, f"Run `make lock` for {needed}."
        assert all(version in needed.specifier for version in versions), f"Run `make lock` for {needed}."
    assert "://" not in lock


def test_separate_machines_take_an_image_from_upload_to_export(tmp_path, postgres, redis, s3):
    shared = s3.environment() | {
        "PLATEMARK_SECRET_KEY": SECRET_KEY,
        "PLATEMARK_DATABASE_URL": postgres.new_database(),
        "PLATEMARK_REDIS_URL": redis.url(),
        "PLATEMARK_S3_BUCKET": s3.new_bucket(),
    }
    assert set(shared) <= set(COMPOSE["services"]["web"]["environment"])
    workers = ("worker-cpu", "worker-gpu", "beat")
    with ExitStack() as stack:
        machines = {
            name: stack.enter_context(Installation(tmp_path / name, shared))
            for name in ("web", "other-web", *workers)
        }
        for name in workers:
            machines[name].start(*COMPOSE["services"][name]["command"])
        machines["web"].run("project", "create", "line", "--policy", "one_person")
        machines["web"].serve(), machines["other-web"].serve()
        admin = machines["web"].accounts("line", admin="admin")["admin"]

        write_frames(tmp_path / "frames", Product.small(), range(2))
        files = [
            ("files", (path.name, path.read_bytes())) for path in sorted((tmp_path / "frames").iterdir())
        ]
        assert admin.finish(admin.call("POST", "projects/line/uploads/", files=files))["result"]["added"] == 2
        admin.url = machines["other-web"].url
        admin.call("PATCH", "projects/line/", {"policy": {"audit_share": 0}})
        wait_until(
            lambda: [
                job
                for job in admin.call("GET", "projects/line/jobs/?kind=predict")
                if job["status"] == "done"
            ],
            300,
        )
        task = admin.call("POST", "projects/line/next/", {})["task"]
        assert admin.get(f"samples/{task['image']['id']}/pixels/").ok
        admin.call("POST", f"seats/{task['id']}/answer/", {"shapes": task["prelabel"]["shapes"]})
        export = admin.finish(admin.call("POST", "projects/line/exports/", {"format": "coco"}))
        admin.url = machines["web"].url
        assert len(admin.get(f"exports/{export['id']}/").content) == export["result"]["bytes"]

        metrics = admin.get("metrics/").text
        assert 'platemark_images{project="line",state="gold"} 1.0' in metrics
        assert 'route="api/projects/<slug:slug>/uploads/",status="202"} 1.0' in metrics
        assert admin.call("GET", "health/") == {"database": True, "storage": True, "redis": True}
        for name in workers:
            check = COMPOSE["services"][name]["healthcheck"]["test"].replace("$$", "$")
            environment = machines[name].environment
            environment["PATH"] = f"{Path(sys.executable).parent}:{environment['PATH']}"
            assert wait_until(lambda: subprocess.run(check, shell=True, env=environment).returncode == 0)  # noqa: B023
        assert machines["web"].run("verify") == []
        assert not list(tmp_path.glob("*/files"))


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("DATABSE_URL", "postgres://127.0.0.1/x", "Did you mean PLATEMARK_DATABASE_URL?"),
        (
            "DATABASE_URL",
            "127.0.0.1:5432",
            "PLATEMARK_DATABASE_URL is not valid: it must begin with postgres://",
        ),
        (
            "DATABASE_URL",
            "postgres://127.0.0.1:{port}/x",
            "The database in PLATEMARK_DATABASE_URL cannot be used",
        ),
        ("REDIS_URL", "redis://127.0.0.1:{port}", "Redis in PLATEMARK_REDIS_URL cannot be used"),
        ("BEHIND_HTTPS_PROXY", "ture", "PLATEMARK_BEHIND_HTTPS_PROXY is not valid"),
    ],
)
def test_a_wrong_setting_is_named_at_start(tmp_path, name, value, message):
    installation = Installation(tmp_path / "home")
    installation.environment[f"PLATEMARK_{name}"] = value.format(port=installation.port)
    with pytest.raises(RuntimeError, match=re.escape(message)) as failure:
        installation.run("worker")
    assert "Traceback" not in str(failure.value)


def test_behind_a_proxy_the_deployment_check_is_clean(tmp_path):
    installation = Installation(tmp_path / "home", {"PLATEMARK_BEHIND_HTTPS_PROXY": "true"})
    assert "no issues" in installation.output("check", "--deploy", "--fail-level", "WARNING")
