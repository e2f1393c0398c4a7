"""The `platemark-station` command. Each subcommand imports what it needs, so that all start quickly."""

import json
import logging
import os
import sys
import threading
from argparse import ArgumentParser, Namespace
from getpass import getpass
from pathlib import Path
from urllib.parse import urlsplit

from platformdirs import user_data_path

from labeling.errors import InputError
from labeling.imaging.sources import pages_of
from labeling.inspection import command as predicting
from platemark_station.state import Connection, History
from platemark_station.store import Store


def main() -> None:
    options = _parser().parse_args()
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s", level=logging.INFO)
    # Where output is redirected, Windows would write it in a code page that lacks most of Unicode.
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    try:
        options.run(options)
    except InputError as error:
        sys.exit(str(error))
    except BrokenPipeError:
        os._exit(1)
    except OSError as error:
        sys.exit(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except KeyboardInterrupt:
        sys.exit(130)


def _parser() -> ArgumentParser:
    parser = ArgumentParser("platemark-station", description="Inspect cells on a line PC.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(run: object, name: str, summary: str) -> ArgumentParser:
        own = commands.add_parser(name, help=summary, description=summary)
        own.set_defaults(run=run)
        if name in ("predict", "serve"):
            own.add_argument(
                "--model", type=Path, metavar="FILE", help="a station file (default: the starter)"
            )
        if name != "predict":
            own.add_argument(
                "--home",
                type=Path,
                default=user_data_path("platemark-station", appauthor=False),
                metavar="FOLDER",
                help="where the link and the waiting results are kept (default: %(default)s)",
            )
        return own

    predict = command(_predict, "predict", "Inspect files, and print the results")
    predict.add_argument("paths", nargs="+", type=Path, metavar="PATH", help="a file, a folder or a zip")
    predict.add_argument("--json", action="store_true", help="print JSON Lines and nothing else")
    predicting.add_options(predict)

    serve = command(_serve, "serve", "Keep the model ready, for HTTP requests and a watched folder")
    serve.add_argument("--host", default="127.0.0.1", help="default: this PC only")
    serve.add_argument("--port", type=int, default=8100, help="default: %(default)s")
    serve.add_argument("--watch", type=Path, metavar="FOLDER", help="inspect each image that appears here")
    serve.add_argument("--results", type=Path, metavar="FOLDER", help="default: FOLDER-results, beside it")
    serve.add_argument(
        "--sync-seconds", type=float, default=5, metavar="N", help="between calls to the server (default: 5)"
    )

    link = command(_link, "link", "Link this station to a project")
    link.add_argument("server", metavar="URL", help="the address at which people open Platemark")
    link.add_argument(
        "token",
        nargs="?",
        metavar="TOKEN",
        help="which an admin gets when adding the station (default: ask for it)",
    )

    command(_rollback, "rollback", "Go back to the model before this one, until another is published")
    command(_status, "status", "Show the link, the model and what waits to be sent")
    return parser


def _predict(options: Namespace) -> None:
    from mlworker.pipeline import inspect_pages
    from platemark_station.station import load

    in_use = load(options.model)
    setup = predicting.with_limits(in_use.setup, vars(options))
    predicting.run(
        setup,
        vars(options),
        lambda entries, overlay: inspect_pages(setup, in_use.predictor, pages_of(entries), overlay),
        emit=lambda row, text: print(
            json.dumps(row, ensure_ascii=False) if options.json else text, flush=True
        ),
        say=lambda text: print(text, file=sys.stderr),
    )


def _serve(options: Namespace) -> None:
    from waitress.server import create_server

    from platemark_station.folder import WatchedFolder
    from platemark_station.station import MOST_CALLERS, Station
    from platemark_station.web import create_app

    if options.results and not options.watch:
        raise InputError("--results is for the images of --watch.")
    if not 0 < options.sync_seconds <= 3600:
        raise InputError("--sync-seconds must be above 0, and at most 3600.")
    station, stop = Station(Store(options.home), options.model), threading.Event()
    folder = options.watch and WatchedFolder(station, options.watch, options.results)
    # Callers wait for each other as a matter of course.
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    try:
        # With threads to spare, callers who do not fit are refused instead of queued.
        server = create_server(
            create_app(station, folder), host=options.host, port=options.port, threads=MOST_CALLERS + 4
        )
    except (OSError, ValueError, OverflowError) as error:
        raise InputError(f"Cannot listen on {options.host} port {options.port}: {error}") from None
    # Daemons, because being stopped at any moment loses nothing.
    if folder:
        threading.Thread(target=folder.run, args=[stop], daemon=True).start()
        logging.info("Watching %s. Results go to %s.", options.watch, folder.results)
    if station.assignment:
        from platemark_station.link import Link

        threading.Thread(target=Link(station).run, args=[stop, options.sync_seconds], daemon=True).start()
    else:
        logging.info("This station is not linked to a project, so its results are not recorded.")
    logging.info("Ready at http://%s:%s/inspect", options.host, options.port)
    server.run()


def _link(options: Namespace) -> None:
    from platemark_station.link import connect

    address = urlsplit(options.server.strip())
    if address.scheme not in ("http", "https") or not address.netloc:
        raise InputError("Give the server's address in full, such as http://platemark.example:8000.")
    token = (options.token or getpass("Station token: ")).strip()
    if not token.isascii() or not token.isprintable():
        raise InputError("That is not a station token. Copy it again.")
    linked = connect(Store(options.home), Connection(f"{address.scheme}://{address.netloc}", token))
    print(f"Linked to {linked.project} as {linked.name}. Start, or restart, `platemark-station serve`.")


def _rollback(options: Namespace) -> None:
    store = Store(options.home)
    history = _history(store).rolled_back()
    store.put(history)
    print(f"Going back to {history.current.setup.model_name}. A running station follows in a few seconds.")


def _status(options: Namespace) -> None:
    store = Store(options.home)
    current, connection = _history(store).current, store.get(Connection)
    assert connection
    facts = {
        "server": connection.server,
        "project": current.project,
        "name": current.name,
        "model": current.setup.model_name,
        **store.counts(),
    }
    print("\n".join(f"{name.replace('_', ' ')}: {value}" for name, value in facts.items()))


def _history(store: Store) -> History:
    if not (history := store.get(History)):
        raise InputError(f"The station in {store.home} is not linked to a project.")
    return history
