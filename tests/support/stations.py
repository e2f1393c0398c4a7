"""A real station process, run as a line PC runs it."""

import subprocess
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

import requests

from tests.support.installation import free_port, kill_tree, wait_until


class RunningStation:
    def __init__(
        self, command: Sequence[str | Path], home: Path, environment: Mapping[str, str] | None = None
    ) -> None:
        self._command, self._home, self._environment = command, home, environment
        self._port = free_port()
        self._process: subprocess.Popen[bytes] | None = None
        self._session = requests.Session()
        self._session.trust_env = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.kill()
        self._session.close()

    def link(self, url: str, token: str) -> None:
        subprocess.run(self._arguments("link", url, token), env=self._environment, check=True)

    def serve(self, *options: str) -> None:
        """Returns once it answers."""
        arguments = self._arguments("serve", "--port", str(self._port), *options)
        process = self._process = subprocess.Popen(arguments, env=self._environment)

        def answers() -> bool:
            if process.poll() is not None:
                raise RuntimeError(f"The station ended with status {process.returncode}.")
            with suppress(requests.ConnectionError):
                return bool(self.status())
            return False

        wait_until(answers)

    def kill(self) -> None:
        if self._process:
            kill_tree(self._process)

    def status(self) -> Any:
        return self._call("GET", "status")

    def inspect(self, image: bytes, **parameters: str) -> Any:
        return self._call("POST", "inspect", data=image, params=parameters)

    def _arguments(self, *own: str) -> list[str | Path]:
        return [*self._command, *own, "--home", self._home]

    def _call(self, method: str, path: str, **options: Any) -> Any:
        reply = self._session.request(method, f"http://127.0.0.1:{self._port}/{path}", timeout=120, **options)
        reply.raise_for_status()
        return reply.json()
