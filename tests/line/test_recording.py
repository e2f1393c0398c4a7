"""Results from stations, and what the Line page makes of them."""

import csv
from datetime import UTC, datetime, timedelta

import pytest
from django.db import transaction
from django.utils import timezone

from annotation.intake.services.names import set_serial_pattern
from annotation.jobs.run import Run
from annotation.jobs.table import claim
from annotation.learning.services.predictions import attach
from annotation.line.queries import inspections
from annotation.line.services import drift, line, picks, retention, rules
from annotation.models import Prediction, Sample
from annotation.workflow.services import samples
from labeling.shapes import from_json
from labeling.workflow.decision import Source
from tests.support.cast import plates, run_jobs
from tests.support.line import ScriptedStation, result


def get(cast, path="", **query):
    return cast.client("admin").get(f"{cast.url}/line/{path}", query)


def test_a_result_that_is_sent_again_counts_once(cast, station):
    first, second = result(), result("NG")
    station.send(first, first)
    station.send(second, first)
    assert cast.project.inspections.count() == 2
    assert get(cast).json()["total"] == {"ok": 1, "ng": 1, "recheck": 0}


@pytest.mark.parametrize(
    "fault",
    [
        {"time": "noon"},
        {"uncertainty": 7},
        {"limits": {"mm_per_pixel": 0}},
        {"anode_count": 10**30},
        {"time": "0001-01-01T00:00:00Z"},
    ],
)
def test_a_faulty_result_is_refused_alone(cast, station, fault):
    faulty = result(**fault)
    assert [refusal["id"] for refusal in station.send(faulty, result())["refused"]] == [faulty["id"]]
    assert cast.project.inspections.count() == 1


def test_an_unreadable_file_is_a_recheck_and_a_wrong_clock_hides_nothing(cast, station):
    station.send(
        {"id": result()["id"], "file": "x" * 900, "error": "Cut short.", "time": "2999-01-01T00:00:00Z"}
    )
    [row] = get(cast, "inspections/").json()
    assert (row["verdict"], row["codes"]) == ("RECHECK", ["unreadable"])
    assert datetime.fromisoformat(row["time"]) <= timezone.now()


def test_a_cell_is_found_by_its_serial_and_needs_every_view(cast, station):
    set_serial_pattern(cast.project, r"(?P<serial>SN\d+)-(?P<view>\d)")
    cast.client("admin").patch(f"{cast.url}/line/settings/", {"views": ["1", "2"]})
    station.send(result(file="day/SN7-1.png"))
    assert [get(cast, "cell/", serial="SN7").json()[key] for key in ("verdict", "missing_views")] == [
        "RECHECK",
        ["2"],
    ]
    station.send(result(serial="SN7", view="2"))
    assert get(cast, "cell/", serial="SN7").json()["verdict"] == "OK"
    assert get(cast, "cell/", serial="SN8").status_code == 404


def test_the_report_divides_by_shift_station_and_reason(cast, station, settings):
    settings.TIME_ZONE = "Asia/Kolkata"
    morning = (timezone.localtime() - timedelta(days=2)).replace(hour=6, minute=0, second=0, microsecond=0)
    night, day = (morning + timedelta(minutes=minutes) for minutes in (-1, 1))
    station.send(result("NG", time=night), result(time=day))
    ScriptedStation(cast, "X-ray 2").send(result("RECHECK", time=day), result("RECHECK", time=day))
    report = get(cast, days=7).json()
    shifts = [
        (datetime.fromisoformat(shift["start"]), shift["ng"], shift["recheck"]) for shift in report["shifts"]
    ]
    assert shifts == [(morning, 0, 2), (morning - timedelta(hours=8), 1, 0)]
    assert [(one["name"], one["ok"]) for one in report["stations"]] == [("X-ray 1", 1), ("X-ray 2", 0)]
    assert report["reasons"] == [{"code": "uncertain", "count": 2}, {"code": "short_overhang", "count": 1}]
    assert get(cast, days=7, station=station.id).json()["total"] == {"ok": 1, "ng": 1, "recheck": 0}
    assert get(cast).json()["stations"] == []


def test_capability_is_of_one_products_measured_frames(cast, station):
    limits = {"mm_per_pixel": 0.1, "overhang_unit": "mm", "min_overhang": 0.8, "max_overhang": 2.4}
    same = {"time": timezone.now(), "product": "A", "limits": limits}
    station.send(*(result(overhang=px, **same) for px in (14, 16, 18)), result("RECHECK", 500, **same))
    station.send(result(overhang=90, product="B"))
    overhang = get(cast, product="A").json()["overhang"]
    # The longest overhangs are 18, 20 and 22 px, so 2.4 mm is two deviations above their mean.
    assert [overhang[key] for key in ("mean", "cp", "cpk")] == pytest.approx([1.6, 1.6 / 1.2, 2 / 3])
    assert (overhang["unit"], overhang["bars"]) == ("mm", [1, 0, 1, 0, 1])


def test_the_csv_has_every_row_once_and_keeps_text_as_text(cast, station, monkeypatch):
    monkeypatch.setattr(inspections, "ROWS_AT_ONCE", 2)
    now = timezone.now()
    station.send(*(result(serial=f"={n}", time=now - timedelta(seconds=n // 3)) for n in range(7)))
    lines = b"".join(get(cast, "inspections/csv/").streaming_content).decode("utf-8-sig").splitlines()
    assert sorted(row["serial"] for row in csv.DictReader(lines)) == [f"'={n}" for n in range(7)]


def test_old_inspections_are_removed_with_their_totals(cast, station):
    line.configure(cast.project, retention_days=3)
    station.send(result("RECHECK", time=datetime.now(UTC) - timedelta(days=4), has_frame=True), result())
    retention.queue_removals()
    run_jobs()
    assert cast.project.inspections.count() == 1
    assert get(cast, days=30).json()["total"] == {"ok": 1, "ng": 0, "recheck": 0}


def test_drift_raises_one_alert_which_ends_when_the_line_recovers(cast, station):
    def alerts_after(*results):
        station.send(*results)
        drift.check_stations()
        return sorted(alert["measure"] for alert in get(cast).json()["alerts"])

    assert alerts_after(*(result(overhang=40 + n % 3) for n in range(100))) == []
    for _ in range(2):
        assert alerts_after(*(result("RECHECK") for _ in range(30))) == ["recheck_rate", "uncertainty"]
    assert alerts_after(*(result(overhang=34 + n % 3) for n in range(40))) == ["overhang"]
    cast.client("admin").delete(f"{cast.url}/line/alerts/{get(cast).json()['alerts'][0]['id']}/")
    assert alerts_after(result(overhang=34)) == []


def test_doubted_frames_come_back_under_the_cap_and_without_copies(cast, station):
    line.configure(cast.project, daily_cap=5)
    offered = [result("RECHECK", has_frame=True, anode_count=n, serial=f"S{max(n, 1)}") for n in range(9)]
    wanted = station.send(*offered)["wanted_frames"]
    assert sorted(wanted) == sorted(offered[n]["id"] for n in (0, 2, 3, 4))
    assert [station.send_frame(key, n % 2).status_code for n, key in enumerate([*wanted[:3], wanted[0]])] == [
        204
    ] * 4
    assert station.send(*offered)["wanted_frames"] == wanted[3:]
    assert station.send_frame(offered[8]["id"]).status_code == 404
    assert cast.project.samples.filter(state=Sample.State.SCREENING, tags__key="line").count() == 2


def test_gold_on_random_frames_gives_the_true_error_rates(cast, station):
    sound, short = plates(), plates() | {"anode": plates(shift=-20)["anode"]}
    cases = [("OK", sound), ("OK", short), ("NG", short), ("NG", short), ("NG", sound), ("RECHECK", short)]
    for shade, (verdict, gold) in enumerate(cases):
        [key] = station.send(result(verdict, has_frame=True))["wanted_frames"]
        station.send_frame(key, shade)
        with transaction.atomic():
            new = samples.NewGold(cast.project.samples.latest("id"), from_json(gold))
            samples.make_gold(cast.project, [new], Source.IMPORT)
    picks.judge_by_gold()
    truth = get(cast).json()["truth"]
    assert truth["bad_passed"] == pytest.approx(
        {"hits": 1, "cases": 3, "low": 0.0615, "high": 0.7923}, abs=1e-4
    )
    assert (truth["good_rejected"]["hits"], truth["good_rejected"]["cases"], truth["labeled"]) == (1, 2, 6)


def test_a_random_frame_is_labeled_without_the_models_marks(cast, station):
    for shade, verdict in enumerate(("OK", "RECHECK")):
        [key] = station.send(result(verdict, has_frame=True, file=f"{verdict}.png"))["wanted_frames"]
        station.send_frame(key, shade)
    with transaction.atomic():
        samples.admit(cast.project.samples.all())
        waiting = list(cast.project.samples.all())
        attach(waiting, [Prediction(sample=sample, source="import", shapes=plates()) for sample in waiting])
    prelabels = {}
    for _ in waiting:
        task = cast.next("annotator1")
        prelabels[task["image"]["name"]] = bool(task["prelabel"])
        cast.act("annotator1", task, "answer", shapes=plates())
    assert prelabels == {"OK.png": False, "RECHECK.png": True}


def test_switching_a_rule_off_clears_the_gold_that_broke_only_it(cast):
    wound = plates(12)
    del wound["cathode"][5]
    sample = cast.gold(wound)
    assert sample.is_odd
    cast.client("admin").patch(f"{cast.url}/learning/", {"limits": {"ignored_rules": ["missing_cathode"]}})
    rules.summarise_gold(Run(claim(cast.project.jobs.get(kind="summarise_gold").pk)))
    sample.refresh_from_db()
    assert not sample.is_odd
    assert cast.client("annotator1").get(f"{cast.url}/").json()["ignored_rules"] == ["missing_cathode"]
