"""Upgrading a large installation that an earlier version made: `python -m benchmarks.upgrade CHECKOUT`.

CHECKOUT is the source of 0.1.0, whose own seeding makes a year of made-up work. It uses the database in
PLATEMARK_DATABASE_URL, which must be empty, or else SQLite in a temporary folder.
"""

import hashlib
import os
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile

from tests.support.installation import Installation
from tests.support.reporting import option_parser, report

SLUG = "year"


def exported_labels(site: Installation, out: Path) -> dict[str, str]:
    """A digest of each file, with its rows in any order."""
    site.run("export", SLUG, out, "--format", "csv", "--no-images")
    with ZipFile(out) as archive:
        rows = {name: sorted(archive.read(name).splitlines()) for name in archive.namelist()}
    return {name: hashlib.sha256(b"\n".join(lines)).hexdigest() for name, lines in rows.items()}


def main() -> None:
    parser = option_parser(__doc__)
    parser.add_argument("checkout", type=Path)
    parser.add_argument("--images", type=int, default=100_000)
    options = parser.parse_args()
    database = {"PLATEMARK_DATABASE_URL": os.environ.get("PLATEMARK_DATABASE_URL", "")}
    earlier_source = {"PYTHONPATH": str(options.checkout.resolve()), "PYTHONSAFEPATH": "1"}
    with TemporaryDirectory() as folder, Installation(Path(folder, "home"), database) as site:
        earlier = Installation(site.home, database | earlier_source)
        earlier.run("project", "list")
        earlier.evaluate(f"from benchmarks.seeding import seed; seed({SLUG!r}, {options.images})")
        before = exported_labels(earlier, Path(folder, "before.zip"))

        start = time.perf_counter()
        site.serve()
        serving = time.perf_counter() - start
        site.accounts(SLUG, admin="admin")["admin"].settle(SLUG, 3600)
        settled = time.perf_counter() - start
        report(
            {
                "images": options.images,
                "seconds_until_it_serves": round(serving, 1),
                "seconds_until_its_jobs_end": round(settled, 1),
                "labels_are_the_same": exported_labels(site, Path(folder, "after.zip")) == before,
                "faults": site.run("verify"),
            }
        )


if __name__ == "__main__":
    main()
