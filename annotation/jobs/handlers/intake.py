from annotation.jobs.kinds import Chore, Handler

HANDLERS: dict[str, Handler] = {
    "ingest": Handler("annotation.services.uploads.ingest_upload"),
    # Not isolated: a watched line sends a few frames at a time, and the networks should stay loaded.
    "screen": Handler("mlworker.tasks.screening.screen_project", "gpu", exclusive=True),
    "watch": Handler("annotation.services.watches.scan_watches", exclusive=True),
}
CHORES: list[Chore] = [
    Chore("annotation.services.watches.queue_scans", 10),
    Chore("annotation.services.screening.resume_screening", 300),
    Chore("annotation.services.uploads.remove_finished_uploads", 300),
]
