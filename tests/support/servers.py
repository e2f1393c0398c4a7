"""PostgreSQL, Redis and S3 on loopback, started by the tests so that tests may also stop them."""

import os
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from contextlib import closing, suppress
from pathlib import Path

import boto3
import psycopg2
import pytest
import redis
import yaml

from tests.support.installation import free_port, wait_until
from tests.support.paths import ROOT


class Server:
    stop_signal = signal.SIGKILL
    account = None
    variables = {}

    def __enter__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="platemark-server-"))
        self.port = free_port()
        self.prepare()
        self.start()
        return self

    def __exit__(self, *error):
        self.stop()
        shutil.rmtree(self.folder)

    def prepare(self):
        pass

    def start(self):
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        self.process = subprocess.Popen(
            self.command(), cwd=self.folder, user=self.account, env=os.environ | self.variables, **quiet
        )
        wait_until(self.answers)

    def stop(self):
        """As abruptly as a power cut."""
        self.process.send_signal(self.stop_signal)
        self.process.wait()


class Postgres(Server):
    stop_signal = signal.SIGQUIT

    def __init__(self):
        # Debian keeps the server's programs off the PATH.
        folders = [os.environ["PATH"], *map(str, Path("/usr/lib/postgresql").glob("*/bin"))]
        initdb = shutil.which("initdb", path=os.pathsep.join(folders))
        if not initdb:
            pytest.skip("PostgreSQL is not installed")
        self.programs = Path(initdb).parent
        self.account = "postgres" if os.geteuid() == 0 else None

    def prepare(self):
        if self.account:
            shutil.chown(self.folder, self.account)
        options = [
            "--pgdata=data",
            "--username=platemark",
            "--auth=trust",
            "--encoding=UTF8",
            "--locale=C.UTF-8",
            "--no-sync",
        ]
        subprocess.run(
            [self.programs / "initdb", *options],
            cwd=self.folder,
            user=self.account,
            check=True,
            capture_output=True,
        )

    def command(self):
        return [
            self.programs / "postgres",
            "-D",
            "data",
            "-h",
            "127.0.0.1",
            "-p",
            str(self.port),
            "-k",
            "",
            "-F",
        ]

    def url(self, database="postgres"):
        return f"postgres://platemark@127.0.0.1:{self.port}/{database}"

    def answers(self):
        with suppress(psycopg2.OperationalError), closing(psycopg2.connect(self.url())):
            return True

    def new_database(self, template="template1"):
        name = f"test_{secrets.token_hex(6)}"
        with closing(psycopg2.connect(self.url())) as connection:
            connection.autocommit = True
            connection.cursor().execute(f"CREATE DATABASE {name} TEMPLATE {template}")
        return self.url(name)


class Redis(Server):
    def __init__(self):
        if not shutil.which("redis-server"):
            pytest.skip("Redis is not installed")

    def command(self):
        return ["redis-server", "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]

    def url(self):
        return f"redis://127.0.0.1:{self.port}/0"

    def answers(self):
        with suppress(redis.ConnectionError), redis.Redis.from_url(self.url()) as client:
            return client.ping()


class S3(Server):
    """moto's: the S3 protocol over real HTTP, with the objects in memory."""

    keys = {"aws_access_key_id": "tests", "aws_secret_access_key": "tests"}

    def command(self):
        return [sys.executable, "-m", "moto.server", "--host", "127.0.0.1", "--port", str(self.port)]

    def url(self):
        return f"http://127.0.0.1:{self.port}"

    def answers(self):
        with suppress(OSError), socket.create_connection(("127.0.0.1", self.port)):
            return True

    def environment(self):
        return {"PLATEMARK_S3_ENDPOINT": self.url(), **{name.upper(): key for name, key in self.keys.items()}}

    def new_bucket(self):
        name = f"test-{secrets.token_hex(6)}"
        boto3.client("s3", "us-east-1", endpoint_url=self.url(), **self.keys).create_bucket(Bucket=name)
        return name


class SeaweedFS(S3):
    """The S3 server of the compose file, with the options that it has there."""

    variables = {name.upper(): key for name, key in S3.keys.items()}

    def command(self):
        service = yaml.safe_load((ROOT / "docker" / "compose.yaml").read_text())["services"]["s3"]
        others = ("master.port", "volume.port", "filer.port")
        ports = [*others, *(f"{name}.grpc" for name in (*others, "s3.port"))]
        return [
            "weed",
            *(option.replace("/data", str(self.folder)) for option in service["command"]),
            *("-ip=127.0.0.1", f"-s3.port={self.port}", "-s3.port.iceberg=0"),
            *(f"-{name}={free_port()}" for name in ports),
        ]
