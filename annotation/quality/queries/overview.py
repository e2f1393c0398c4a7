"""How far a project is, how fast it goes, and whether the model helps."""

from typing import TypedDict

from django.db.models import Count, Exists, OuterRef
from django.utils import timezone

from annotation.models import Learning, Project, Sample
from annotation.quality.queries import pipeline
from annotation.quality.queries.blockers import Blocker, blockers
from labeling.quality.estimates import Figure, figure, total

PACE_DAYS = 7
UNFINISHED = (Sample.State.SCREENING, Sample.State.POOL, *Sample.IN_ROUND)


class Throughput(TypedDict):
    remaining: int
    gold_today: int
    gold_a_day: Figure
    days_left: float | None
    expert_hours_left: float | None


class ModelQuality(TypedDict):
    number: int
    name: str
    gold: int
    was_promoted: bool | None
    is_in_use: bool
    validation: Figure
    test: Figure


class Overview(TypedDict):
    stages: dict[str, int]
    pace: Throughput
    blockers: list[Blocker]
    overall: pipeline.Measures
    routes: dict[str, pipeline.Measures]
    days_a_period: int
    trend: list[pipeline.Period]
    unscored_rounds: int
    model_metric: str
    models: list[ModelQuality]


def overview(project: Project, days: int | None) -> Overview:
    """`days` limits the measures and their trend, and nothing else."""
    stages = stage_counts(project)
    ever, start = pipeline.route_days(project), pipeline.first_day(days)
    routes = {route: pipeline.since(tallies, start) for route, tallies in ever.items()}
    step = pipeline.days_a_period(_merged(routes))
    totals = {route: pipeline.summed(tallies) for route, tallies in routes.items()}
    return {
        "stages": stages,
        "pace": _throughput(_merged(ever), sum(stages[state] for state in UNFINISHED)),
        "blockers": blockers(project, stages),
        "overall": pipeline.measures(total(totals.values())),
        "routes": {route: pipeline.measures(tally) for route, tally in totals.items()},
        "days_a_period": step,
        "trend": pipeline.trend(routes, step),
        "unscored_rounds": pipeline.unscored_rounds(project).count(),
        "model_metric": project.kind.headline_metric,
        "models": _model_quality(project),
    }


def stage_counts(project: Project) -> dict[str, int]:
    counted = project.samples.values_list("state").annotate(images=Count("*"))
    return dict.fromkeys(Sample.VISIBLE_STATES, 0) | dict(counted)


def _merged(routes: dict[str, pipeline.Dated]) -> pipeline.Dated:
    return [entry for tallies in routes.values() for entry in tallies]


def _throughput(tallies: pipeline.Dated, remaining: int) -> Throughput:
    """Over the last week, or since work began if that is later."""
    today = timezone.localdate()
    start = max(pipeline.first_day(PACE_DAYS), min((day for day, _ in tallies), default=today))
    week = pipeline.summed(pipeline.since(tallies, start))
    gold, daily = week["gold"], week["gold"] / (max((today - start).days, 0) + 1)
    return {
        "remaining": remaining,
        "gold_today": int(pipeline.summed(pipeline.since(tallies, today))["gold"]),
        "gold_a_day": figure(daily if gold else None, gold),
        "days_left": remaining / daily if gold else None,
        "expert_hours_left": remaining * week["all_seconds"] / gold / 3600 if gold else None,
    }


def _model_quality(project: Project) -> list[ModelQuality]:
    def score(judged: dict) -> Figure:
        return figure(judged.get("metrics", {}).get(project.kind.headline_metric), judged.get("images", 0))

    models = project.trained_models.only(
        "project", "number", "origin", "gold_count", "was_promoted", "scores"
    )
    in_use = Learning.objects.filter(active=OuterRef("pk"))
    return [
        {
            "number": model.number,
            "name": model.name,
            "gold": model.gold_count,
            "was_promoted": model.was_promoted,
            "is_in_use": model.is_in_use,
            "validation": score(model.scores.get("validation", {})),
            "test": score(model.scores.get("test", {})),
        }
        for model in models.annotate(is_in_use=Exists(in_use)).order_by("number")
        if model.scores
    ]
