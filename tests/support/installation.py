"""A real installation in a folder of its own, run as users run it."""

import json
import os
import pkgutil
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, Self, TypeVar

import psutil
import requests

T = TypeVar("T")


class Api(requests.Session):
    """A client with one account's token. Paths are relative to /api/."""

    def __init__(self, url: str, token: str) -> None:
        super().__init__()
        self.url = url
        self.trust_env = False
        self.headers["Authorization"] = f"Bearer {token}"

    def request(
        self, method: str | bytes, url: str | bytes, *arguments: Any, **options: Any
    ) -> requests.Response:
        return super().request(method, f"{self.url}/api/{url!s}", *arguments, **{"timeout": 120, **options})

    def call(self, method: str, path: str, body: object = None, **options: Any) -> Any:
        """The JSON reply to a request that must succeed."""
        response = self.request(method, path, json=body, **options)
        if not response.ok:
            raise RuntimeError(f"{method} {path}: {response.status_code} {response.text[:500]}")
        return response.json() if response.content else None

    def finish(self, job: Mapping[str, Any], seconds: float = 300) -> dict[str, Any]:
        """The job, once it has ended."""

        def ended() -> dict[str, Any] | None:
            now = self.call("GET", f"jobs/{job['id']}/")
            return None if now["status"] in ("queued", "running") else now

        return wait_until(ended, seconds)

    def settle(self, slug: str, seconds: float = 300) -> None:
        """Wait for a project's jobs, none of which may fail."""
        wait_until(lambda: not self.call("GET", f"projects/{slug}/jobs/?active=true"), seconds)
        if errors := [job["error"] for job in self.call("GET", f"projects/{slug}/jobs/") if job["error"]]:
            raise RuntimeError(errors[0])


class Installation:
    def __init__(self, home: Path, environment: Mapping[str, str] | None = None) -> None:
        inherited = {
            name: value
            for name, value in os.environ.items()
            if name == "PLATEMARK_WEIGHTS" or not name.startswith(("PLATEMARK_", "DJANGO_"))
        }
        self.home = home
        self.environment = inherited | {"PLATEMARK_HOME": str(home)} | dict(environment or {})
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self._processes: list[subprocess.Popen[bytes]] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        for process in self._processes:
            kill_tree(process)

    def output(self, *arguments: object) -> str:
        """What a command that must succeed prints."""
        done = subprocess.run(
            self._command(*arguments),
            env=self.environment,
            capture_output=True,
            text=True,
            stdin=subprocess.DEVNULL,
        )
        if done.returncode:
            raise RuntimeError(f"{' '.join(map(str, arguments))} failed:\n{done.stderr}")
        return done.stdout

    def run(self, *arguments: object) -> list[dict[str, Any]]:
        """The `--json` rows of a command that must succeed."""
        return [json.loads(line) for line in self.output(*arguments, "--json").splitlines()]

    def evaluate(self, code: str) -> str:
        """What Python code prints, with Django set up. It is for other versions; this one has `call`."""
        return self.output("shell", "--no-imports", "--command", code)

    def call(self, function: str, *arguments: object) -> Any:
        """Call "module:name" with Django set up on this installation. Arguments and result go as JSON.

        A result that JSON has no form for, such as a seeded project, comes as text.
        """
        code = (
            f"from tests.support.installation import answer; answer({function!r}, {json.dumps(arguments)!r})"
        )
        return json.loads(self.evaluate(code))

    def start(self, *arguments: object, **environment: str) -> subprocess.Popen[bytes]:
        """A command in the background, until the installation is closed."""
        process = subprocess.Popen(
            self._command(*arguments), env=self.environment | environment, stdout=sys.__stderr__
        )
        self._processes.append(process)
        return process

    def serve(self, *arguments: object) -> subprocess.Popen[bytes]:
        """The web app at `url`, once it answers."""
        process = self.start("serve", "--port", self.port, *arguments)

        def answers() -> bool:
            if process.poll() is not None:
                raise RuntimeError(f"The server ended with status {process.returncode}.")
            with suppress(requests.ConnectionError), Api(self.url, "") as api:
                return api.get("session/").status_code < 500
            return False

        wait_until(answers, 120)
        return process

    def accounts(self, project: str | None = None, **roles: str) -> dict[str, Api]:
        """Clients for new accounts, given as name="role". Admins are site admins too."""
        tokens = self.call("tests.support.seeds.accounts:create_tokens", project, roles)
        return {name: Api(self.url, token) for name, token in tokens.items()}

    def _command(self, *arguments: object) -> list[str]:
        return [sys.executable, "-m", "annotation", *map(str, arguments)]


def answer(function: str, arguments: str) -> None:
    """The other end of `Installation.call`."""
    print(json.dumps(pkgutil.resolve_name(function)(*json.loads(arguments)), default=str))


def kill_tree(process: subprocess.Popen[bytes]) -> None:
    """SIGKILL a process and all that it started."""
    if process.poll() is None:
        root = psutil.Process(process.pid)
        for member in (root, *root.children(recursive=True)):
            with suppress(psutil.NoSuchProcess):
                member.kill()
        process.wait()


def free_port() -> int:
    """Left in TIME_WAIT: a server can bind it, but for a minute the kernel gives it to no parallel test."""
    with socket.create_server(("127.0.0.1", 0)) as probe, socket.create_connection(probe.getsockname()):
        probe.accept()[0].close()
        return int(probe.getsockname()[1])


def wait_until(condition: Callable[[], T | None], seconds: float = 60) -> T:
    """It asks less often as time passes, so that a long wait leaves the CPU to what it waits for."""
    began = time.monotonic()
    while not (value := condition()):
        if (waited := time.monotonic() - began) > seconds:
            raise TimeoutError(
                f"{getattr(condition, '__qualname__', condition)} did not hold within {seconds} s."
            )
        time.sleep(max(0.05, waited / 50))
    return value
