"""Every kind of job, and every timed chore."""

from dataclasses import dataclass
from typing import Literal

Queue = Literal["cpu", "gpu"]

# A job whose parameter of this name is true is isolated too. Minutes of Python in a worker's thread would
# slow the other threads' transactions, and on SQLite annotators wait for those.
LARGE = "is_large"
LARGE_IMAGES = 5000


@dataclass(frozen=True)
class Handler:
    # A dotted path to `def handler(run: Run) -> dict | None`, so that the web process never imports it.
    path: str
    queue: Queue = "cpu"
    # Runs in a fresh process, which gives its memory back and can be stopped at any point.
    isolated: bool = False
    # At most one runs for a project at a time.
    exclusive: bool = False
    # It fails once this many attempts have been lost with their worker.
    attempts: int = 3
    # A dotted path to `def tell(job: Job, error: str)`, for a job that nobody waits for.
    on_failure: str = ""


@dataclass(frozen=True)
class Chore:
    """A quick function without arguments, called on a timer. It queues a job for any real work."""

    path: str
    every_seconds: float


HANDLERS = {
    "ingest": Handler("annotation.intake.services.uploads.ingest_upload"),
    "watch": Handler("annotation.intake.services.watches.scan_watches", exclusive=True),
    "import": Handler("annotation.exchange.services.imports.uploads.run_import"),
    "undo_batch": Handler("annotation.exchange.services.undo.undo_batch", exclusive=True),
    "export": Handler("annotation.exchange.services.exports.write_archive"),
    "release": Handler("annotation.exchange.services.releases.freeze", exclusive=True),
    "review_rounds": Handler("annotation.workflow.services.rounds.review_open_rounds", exclusive=True),
    "score_rounds": Handler("annotation.quality.services.statistics.score_rounds", exclusive=True),
    "summarise_gold": Handler("annotation.line.services.rules.summarise_gold", exclusive=True),
    "deliver_webhooks": Handler("annotation.line.services.webhooks.deliver", exclusive=True),
    "remove_old_inspections": Handler(
        "annotation.line.services.retention.remove_old_inspections", exclusive=True
    ),
    "delete_images": Handler("annotation.trash.services.images.delete_job"),
    "restore_images": Handler("annotation.trash.services.images.restore_job"),
    "purge": Handler("annotation.trash.services.purging.purge_job", exclusive=True),
    "curate": Handler("annotation.quality.services.curation.curate", exclusive=True),
    # Not isolated: a watched line sends a few frames at a time, and torch takes seconds to load.
    "screen": Handler("mlworker.tasks.screening.screen_project", "gpu", exclusive=True),
    "predict": Handler("mlworker.tasks.prediction.predict_pool", "gpu", exclusive=True),
    # Each attempt builds on the last, and a long run must outlast several restarts.
    "train": Handler(
        "mlworker.tasks.training.train",
        "gpu",
        isolated=True,
        exclusive=True,
        attempts=12,
        on_failure="annotation.learning.services.promotion.tell_of_failure",
    ),
    "assess_model": Handler("mlworker.tasks.evaluation.assess_model", "gpu", isolated=True, exclusive=True),
    # On the CPU's queue, so that publishing never waits for training.
    "export_model": Handler("mlworker.tasks.export.export_for_stations", isolated=True, exclusive=True),
}

CHORES = [
    Chore("annotation.jobs.table.sweep", 5),
    Chore("annotation.quality.services.statistics.request_scoring", 5),
    Chore("annotation.intake.services.watches.queue_scans", 10),
    Chore("annotation.workflow.services.leases.expire_leases", 30),
    Chore("annotation.learning.services.training.start_due_training", 60),
    Chore("annotation.intake.services.screening.resume_screening", 300),
    Chore("annotation.learning.services.training.remove_working_files", 300),
    Chore("annotation.intake.services.uploads.remove_finished_uploads", 300),
    Chore("annotation.exchange.services.imports.uploads.remove_old_uploads", 3600),
    Chore("annotation.exchange.services.exports.remove_old_archives", 3600),
    Chore("annotation.accounts.services.directory_accounts.check_all", 300),
    Chore("annotation.line.services.webhooks.queue_deliveries", 3),
    Chore("annotation.line.services.drift.check_stations", 10),
    Chore("annotation.line.services.picks.judge_by_gold", 30),
    Chore("annotation.line.services.webhooks.remove_old_deliveries", 300),
    Chore("annotation.line.services.retention.queue_removals", 3600),
    Chore("annotation.trash.services.purging.purge_expired", 600),
    Chore("annotation.files.pruning.prune", 600),
    Chore("annotation.files.pruning.remove_leftovers", 6 * 3600),
    Chore("annotation.jobs.table.remove_old_jobs", 3600),
]
