from annotation.jobs.kinds import Chore, Handler

HANDLERS: dict[str, Handler] = {
    "score_rounds": Handler("annotation.services.scoring.score_rounds", exclusive=True),
    "curate": Handler("annotation.services.curation.curate", exclusive=True),
}
CHORES: list[Chore] = [Chore("annotation.services.scoring.request_scoring", 5)]
