"""Judging a model against the one in use, on images that neither trained on."""

from dataclasses import dataclass, replace

from annotation.exchange.services.splits import assign_splits
from annotation.files import storage
from annotation.jobs.run import Run
from annotation.learning.queries.gold import gold_by_sample, unseen_gold
from annotation.learning.queries.learning import learning_of
from annotation.learning.queries.pool import frames_to_check_on
from annotation.learning.services import bias, predictions, promotion, training
from annotation.line.queries.setups import setup_with
from annotation.models import Sample, TrainedModel
from labeling.errors import InputError
from labeling.evaluation.comparison import (
    Comparison,
    Side,
    as_on_the_line,
    limits_of,
    measured_by_both,
    side_of,
)
from labeling.evaluation.holdout import Gold, Trial, breakdown, scores_of
from labeling.evaluation.promotion import (
    ENOUGH_IMAGES,
    Decision,
    GoldEvidence,
    Outcome,
    PoolEvidence,
    against_no_model,
    against_rival,
    for_an_admin,
    for_having_skill,
)
from labeling.evaluation.splits import TEST, TRAIN, VALIDATION
from labeling.imaging.pixels import Pixels
from labeling.messages import phrase
from labeling.prediction import Prediction
from labeling.workflow import routing
from mlworker.recipe import AdaptingRecipe, recipe_for
from mlworker.tasks.model_files import take_in_file
from mlworker.tasks.prediction import model_in_use, predict_samples, unlabeled_examples

HELD_OUT = (VALIDATION, TEST)
NOTHING = Prediction({}, {}, uncertainty=1.0)


@dataclass(frozen=True)
class Scored:
    model: TrainedModel
    validation: list[Trial]
    test: list[Trial]

    @property
    def held_out(self) -> list[Trial]:
        return self.validation + self.test

    @property
    def deciding(self) -> list[Trial]:
        """Test gold has a say only while there is too little validation gold to decide by."""
        return self.validation if len(self.validation) >= ENOUGH_IMAGES else self.held_out


def assess_model(run: Run) -> None:
    """Judge an upload or a new starter, or score a model again because an admin asked."""
    model = run.project.trained_models.get(number=run.params["model"])
    if not model.file:
        take_in_file(run, model)
    active, is_new = model_in_use(run), model.job_id == run.job.pk
    if run.params.get("only_compare") and active == model:
        rival = _earlier_rival(model)
    else:
        # Choosing a model must work even if the one in use cannot be loaded.
        rival = active if is_new or run.params.get("only_compare") else None
    judge(run, model, rival)


def judge(run: Run, model: TrainedModel, rival: TrainedModel | None) -> None:
    """Score both, act on the result as the job asks, and finish the job."""
    project = run.project
    # A held-out image may have turned out, during training, to show a cell that was trained on.
    assign_splits(project)
    models = [model, rival] if rival and rival != model else [model]
    # Read once, so that both meet the same labels although people go on making gold.
    unseen = unseen_gold(project, *models)
    golds = [gold_by_sample(project, unseen.filter(sample__split=split)) for split in HELD_OUT]
    new, *others = scored = [_score(run, each, *golds) for each in models]
    decision = _compare(run, new, others[0]) if others else _compare_with_nothing(run, new)
    if rival and model.origin == TrainedModel.Origin.TRAINED:
        # The last chance for an opinion on new training gold: every later model will have seen it.
        fresh = unseen_gold(project, rival).filter(sample__split=TRAIN, second_opinion=None)
        promotion.record_opinions(rival, _try(run, rival, gold_by_sample(project, fresh)))

    with run.transaction():
        promotion.save_reports(models)
        if run.params.get("insist"):
            promotion.insist_on(model, run.job.user)
        elif not run.params.get("only_compare"):
            promotion.conclude(model, decision)
        predictions.request_predictions(project)
        in_use = learning_of(project).active
        run.finish({"model": model.number, "promoted": in_use == model})
    # Afterwards, as there may be tens of thousands. If they are lost, the next run gives them again.
    for each in scored:
        if each.model == in_use:
            promotion.record_opinions(each.model, each.held_out)
            bias.measure_on_trials(each.model, each.held_out)
    training.remove_working_files()


def _earlier_rival(model: TrainedModel) -> TrainedModel | None:
    others = model.project.trained_models.filter(deleted_at=None).exclude(file="")
    return others.filter(number=model.comparison["old"]["number"]).first() if model.comparison else None


def _score(run: Run, model: TrainedModel, validation: dict[Sample, Gold], test: dict[Sample, Gold]) -> Scored:
    """It sets the model's scores, which are saved later."""
    kind, scored = run.project.kind, Scored(model, _try(run, model, validation), _try(run, model, test))
    model.scores = {VALIDATION: scores_of(kind, scored.validation), TEST: scores_of(kind, scored.test)}
    model.breakdown = breakdown(kind, *((TEST, scored.test) if test else (VALIDATION, scored.validation)))
    model.calibration = [[trial.uncertainty, trial.is_correct] for trial in scored.validation]
    return scored


def _try(run: Run, model: TrainedModel, golds: dict[Sample, Gold]) -> list[Trial]:
    project, unreadable = run.project, list[str]()

    def trial(sample: Sample, pixels: Pixels, found: Prediction) -> Trial:
        judged = as_on_the_line(project.kind_name, found, pixels)
        return Trial.of(project.kind, project.policy, golds[sample], judged)

    trials = list(predict_samples(run, model, list(golds), trial, unreadable))
    if unreadable:
        raise InputError("unreadable_gold", "A gold image cannot be read. {cause}", cause=unreadable[0])
    return trials


def _compare_with_nothing(run: Run, new: Scored) -> Decision:
    kind, policy = run.project.kind, run.project.policy
    unmarked = [Trial.of(kind, policy, trial.gold, NOTHING) for trial in new.deciding]
    return _overruling(new.model) or against_no_model(kind, new.deciding, unmarked)


def _compare(run: Run, new: Scored, old: Scored) -> Decision:
    """It sets the new model's comparison, which is saved later."""
    gold = GoldEvidence.of(new.deciding, old.deciding)
    is_open = gold.outcome == Outcome.NOT_ENOUGH_EVIDENCE and not gold.has_objection
    pool = _check_on_pool(run, new.model, old.model) if is_open and new.model.unlabeled else None
    overruling = _overruling(new.model, old.model)
    decision = overruling or against_rival(old.model.name, gold, pool)
    if is_open and new.model.has_skill and not old.model.has_skill and not overruling:
        decision = for_having_skill(old.model.name)

    measured = measured_by_both(new.held_out, old.held_out)
    comparison = Comparison(
        outcome=decision.outcome,
        reason=decision.reason,
        new=_side(new, measured),
        old=_side(old, measured),
        images=len(new.held_out),
        placed_images=len(measured),
        accepted_prelabels=sum(trial.gold.is_accepted for trial in new.held_out),
        test_gold_had_a_say=len(new.deciding) > len(new.validation),
        limits=limits_of(setup_with(run.project, None)),
    )
    if pool:
        comparison["pool_frames"], comparison["simulated_defects"] = (
            pool.stability.images,
            pool.defects.images,
        )
        for index, side in enumerate((comparison["new"], comparison["old"])):
            side["unstable_frames"], side["defects_found"] = pool.unstable[index], pool.defects_found[index]
    new.model.comparison = comparison
    return decision


def _overruling(model: TrainedModel, rival: TrainedModel | None = None) -> Decision | None:
    """A trained model may lack a class that has no gold yet, but not one that the model in use finds."""
    missing = model.missing_classes
    if model.origin != TrainedModel.Origin.UPLOADED:
        missing = [name for name in missing if rival and name not in rival.missing_classes]
    return for_an_admin(missing) if missing else None


def _side(scored: Scored, measured: set[int]) -> Side:
    model, trials = scored.model, scored.validation
    target = learning_of(model.project).confident_target
    threshold = routing.calibrate([t.uncertainty for t in trials], [t.is_correct for t in trials], target)
    setup = replace(setup_with(model.project, model), threshold=threshold)
    return side_of(model.number, setup, scored.held_out, measured)


def _check_on_pool(run: Run, new: TrainedModel, old: TrainedModel) -> PoolEvidence | None:
    recipe = recipe_for(run.project.kind_name)
    ids = frames_to_check_on(run.project)
    if not isinstance(recipe, AdaptingRecipe) or not (frames := unlabeled_examples(run, ids)):
        return None
    checks = []
    for done, model in enumerate((new, old)):
        run.progress(done, 2, phrase("Checking {name} on the pool", name=model.name))
        checks.append(recipe.self_check(storage.local_path(model.file), frames, model.options))
    ours, theirs = checks
    return PoolEvidence.of((ours.stable, theirs.stable), (ours.defects_found, theirs.defects_found))
