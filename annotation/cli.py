"""The `platemark` command: Django's commands, behind a help page that lists ours and starts at once."""

import os
import signal
import sys
from importlib.metadata import version

COMMANDS = {
    "demo": "Open the app with simulated projects and an account for each role",
    "serve": "Run the web app, with its own worker unless Redis is configured",
    "worker": "Run background jobs",
    "user": "Add an account, reset a password or make an API token",
    "project": "Create projects and add their members",
    "ingest": "Take images into a project and screen them",
    "import": "Take in labels, with their images, as gold or as pre-labels",
    "export": "Write a project's gold set or one of its releases",
    "release": "Freeze the gold set under a name",
    "train": "Train a model",
    "screen": "Find spoiled and duplicate images, without a project",
    "predict": "Run a model on images",
    "export-model": "Write a model and its limits to one file, for a station",
    "evaluate": "Score predictions against the truth, both in PBD5K layout",
    "simulate": "Write simulated radiographs with their labels",
    "backup": "Write the database and its files to one archive",
    "restore": "Load a backup into an empty installation",
    "doctor": "Check the versions, device, services, disk and weights",
    "verify": "Check stored files and the workflow's invariants",
}


def usage() -> str:
    rows = "\n".join(f"  {name:<14}{summary}" for name, summary in COMMANDS.items())
    return f"usage: platemark COMMAND [OPTIONS]\n\n{rows}\n\n`platemark COMMAND --help` lists its options."


def main() -> None:
    try:
        _run(sys.argv[1:])
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        _end_by(signal.SIGINT)
    except BrokenPipeError:
        _end_by(signal.SIGPIPE)


def _run(arguments: list[str]) -> None:
    if arguments in ([], ["help"], ["-h"], ["--help"]):
        print(usage(), flush=True)
    elif arguments == ["--version"]:
        print(version("platemark"))
    else:
        os.environ.setdefault("DJANGO_SETTINGS_MODULE", "annotation.settings")
        from django.conf import settings
        from django.core.exceptions import ImproperlyConfigured
        from django.core.management import execute_from_command_line

        from annotation.demo.home import switch_to_demo_home

        try:
            if arguments[0] == "demo":
                switch_to_demo_home()
            settings.INSTALLED_APPS  # noqa: B018
        except ImproperlyConfigured as error:
            sys.exit(str(error))
        execute_from_command_line(["platemark", *arguments])


def _end_by(number: signal.Signals) -> None:
    """Die of the signal itself: for a mere exit status, a shell would go on with its loop."""
    signal.signal(number, signal.SIG_DFL)
    signal.raise_signal(number)
