"""A line changes its product and the model learns the new one, with a real server, station and training."""

import csv
from collections import Counter
from dataclasses import replace
from statistics import fmean

import pytest

import platemark
from labeling.formats.images import png
from labeling.inspection.process import DRIFT_WINDOW
from labeling.simulation.products import Product
from labeling.simulation.radiographs import simulate
from tests.support.crew import Crew
from tests.support.installation import Installation, kill_tree, wait_until
from tests.support.stations import RunningStation

SMALL = Product.small()
OLD_PRODUCT = replace(
    SMALL,
    anodes=8,
    bits=16,
    design=replace(SMALL.design, parallax=0.0, pinch=0.0, waviness=0.02),
    optics=replace(SMALL.optics, noise=0.001, gain=0.7),
)
NEW_CELLS, STEPS = 20, 36
QUICKLY = ("--sync-seconds", "0.3")
PATIENCE_SECONDS = 600


@pytest.fixture
def new_product(starter_file):
    """Its anodes are a little paler than this starter can see, and so within reach of a few steps."""

    def paler(product):
        design = replace(product.design, anode_density=0.75 * product.design.anode_density)
        return replace(product, design=design)

    def is_too_pale(product):
        frames = (simulate(seed, product).pixels for seed in range(4))
        return all(platemark.inspect(pixels, model=starter_file).verdict == "RECHECK" for pixels in frames)

    product = OLD_PRODUCT
    while not is_too_pale(product):
        product = paler(product)
        assert product.design.anode_density > 0.01, "The starter reports anodes that cannot be seen."
    return paler(product)


class Conveyor:
    """Brings cells to the station, and remembers every answer."""

    def __init__(self, station):
        self.station, self.truth, self.answers = station, {}, []

    def run(self, product, cells):
        return [self._inspect(simulate(len(self.truth), product)) for _ in range(cells)]

    def repeat(self, row):
        """As a controller does when it has missed the answer."""
        self.station.inspect(png(self.truth[row["file"]].pixels), name=row["file"], id=row["id"])

    def _inspect(self, frame):
        name = f"cell-{len(self.truth):03}.png"
        self.truth[name] = frame
        self.answers.append(self.station.inspect(png(frame.pixels), name=name))
        return self.answers[-1]


def recheck_rate(rows):
    return fmean(row["verdict"] == "RECHECK" for row in rows)


def all_sent(station):
    status = station.status()
    return status["results_waiting"] == status["frames_waiting"] == 0


# Training yields the processor to the other tests, so beside them it takes several times as long.
@pytest.mark.timeout(1200)
def test_recheck_rises_with_a_new_product_and_falls_once_it_is_learned(
    station_command, new_product, tmp_path
):
    with (
        Installation(tmp_path / "server") as site,
        RunningStation(station_command, tmp_path / "pc") as station,
    ):
        site.run("project", "create", "line")
        server, crew, conveyor = site.serve(), Crew(site, "line"), Conveyor(station)
        # Nothing is left to chance or to the schedule.
        crew.configure(is_automatic=False)
        crew.admin.call("PATCH", f"{crew.url}/", {"policy": {"audit_share": 0}})
        crew.admin.call("PATCH", f"{crew.url}/line/settings/", {"random_share": 0, "daily_cap": 200})
        station.link(site.url, crew.admin.call("POST", f"{crew.url}/stations/", {"name": "East"})["token"])
        station.serve(*QUICKLY)

        usual = conveyor.run(OLD_PRODUCT, DRIFT_WINDOW)
        wait_until(lambda: all_sent(station), PATIENCE_SECONDS)
        # These may be sent, unsent or on their way when the server dies.
        usual += conveyor.run(OLD_PRODUCT, DRIFT_WINDOW - NEW_CELLS)
        assert recheck_rate(usual) <= 0.1

        kill_tree(server)
        changed = conveyor.run(new_product, NEW_CELLS)
        assert recheck_rate(changed) >= 0.8
        conveyor.repeat(usual[0])
        station.kill()
        station.serve(*QUICKLY)
        assert station.status()["results_waiting"] > NEW_CELLS
        site.call("tests.support.seeds.rows:age_jobs")
        site.serve()
        wait_until(lambda: all_sent(station), PATIENCE_SECONDS)
        wait_until(
            lambda: "recheck_rate" in [alert["measure"] for alert in crew.get("line/")["alerts"]],
            PATIENCE_SECONDS,
        )

        crew.work(conveyor.truth)
        assert crew.started == {row["file"] for row in conveyor.answers if row["verdict"] == "RECHECK"}
        model = crew.train(steps=STEPS)
        assert model["was_promoted"], model["decision"]
        assert station.status()["model"] == "Starter"
        crew.admin.call("PUT", f"{crew.url}/line/model/", {"model": model["number"]})
        crew.settle()
        wait_until(lambda: station.status()["model"] == model["name"], PATIENCE_SECONDS)

        # No further frames come back, so nothing but results is on its way at the end.
        crew.admin.call("PATCH", f"{crew.url}/line/settings/", {"daily_cap": 0})
        learned = conveyor.run(new_product, 12)
        assert recheck_rate(learned) <= 0.25
        measured = [row for row in learned if row["verdict"] != "RECHECK"]
        assert fmean((row["anode_count"], row["cathode_count"]) == (8, 7) for row in measured) >= 0.85

        wait_until(lambda: all_sent(station), PATIENCE_SECONDS)
        text = crew.admin.get(f"{crew.url}/line/inspections/csv/").content.decode("utf-8-sig")
        stored = [(row["id"], row["verdict"], row["model"]) for row in csv.DictReader(text.splitlines())]
        assert sorted(stored) == sorted((row["id"], row["verdict"], row["model"]) for row in conveyor.answers)
        totals = Counter(row["verdict"].lower() for row in conveyor.answers)
        assert Counter(crew.get("line/")["total"]) == totals
