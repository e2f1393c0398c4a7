"""The production web server behind `serve` and `demo`."""

import gc
import os
import shutil
import socket
import sys
from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.db import connections
from django.urls import get_resolver
from gunicorn.app.base import BaseApplication

from annotation.files import storage
from annotation.runtime import telemetry
from annotation.runtime.outages import Outage
from annotation.runtime.processes import Supervisor
from labeling.errors import InputError

THREADS, BACKLOG, IDLE_SECONDS = 8, 1024, 30
EVERYWHERE = ("0.0.0.0", "::")


class Server(BaseApplication):
    def __init__(self, options: dict[str, Any]) -> None:
        self.options = options
        super().__init__()

    def load_config(self) -> None:
        for name, value in self.options.items():
            self.cfg.set(name, value)

    def load(self) -> Callable[..., Any]:
        # Loaded once before the fork, so that no first request pays for it.
        import scipy.optimize  # noqa: F401

        get_resolver().url_patterns  # noqa: B018
        application = get_wsgi_application()
        Outage.is_web_process = True
        # Otherwise every full collection stops a process's requests to look through all the imported code.
        gc.freeze()
        return application


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=BACKLOG)
    except OSError as error:
        cause = "that is no address of this machine" if (error.errno or 0) < 0 else error.strerror
        raise InputError(f"Cannot listen on {host} port {port}: {cause}. See --host and --port.") from None
    if sys.platform == "linux":
        # Browsers open connections that they may never use, and gunicorn gives each a thread for 5 seconds.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_DEFER_ACCEPT, IDLE_SECONDS)
    return listener


def address_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = socket.gethostname() if host in EVERYWHERE else f"[{host}]" if ":" in host else host
    return f"http://{host}:{port}"


def serve(listener: socket.socket, processes: int | None = None, *, with_worker: bool = True) -> None:
    host = listener.getsockname()[0]
    if host not in EVERYWHERE:
        settings.ALLOWED_HOSTS.append(host)
    elif not os.environ.get("PLATEMARK_ALLOWED_HOSTS"):
        # Others reach this machine by names that it cannot know, and no link is ever built from the header.
        settings.ALLOWED_HOSTS.append("*")
    # The forks would otherwise share these sockets, and read each other's answers.
    connections.close_all()
    storage.close_connections()
    shared = telemetry.share_between_processes()
    options = {
        "bind": f"fd://{listener.detach()}",
        "workers": processes or min(os.cpu_count() or 1, 8),
        "worker_class": "gthread",
        "threads": THREADS,
        "preload_app": True,
        "keepalive": IDLE_SECONDS,
        "graceful_timeout": 5,
        "loglevel": "warning",
        "control_socket_disable": True,
        "worker_tmp_dir": shared,
        "on_exit": lambda _arbiter: shutil.rmtree(shared),
    }
    if with_worker and not settings.REDIS_URL:
        worker = Supervisor("annotation.jobs.embedded")
        options["post_fork"] = lambda _arbiter, _forked: worker.disown()
    Server(options).run()
