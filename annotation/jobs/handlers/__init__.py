"""Every kind of job, and every timed chore."""

from annotation.jobs.handlers import exchange, insights, intake, learning
from annotation.jobs.kinds import Chore, Handler

HANDLERS: dict[str, Handler] = {
    "review_rounds": Handler("annotation.services.rounds.review_open_rounds", exclusive=True),
    **intake.HANDLERS,
    **exchange.HANDLERS,
    **learning.HANDLERS,
    **insights.HANDLERS,
}
CHORES: list[Chore] = [
    Chore("annotation.jobs.table.sweep", 5),
    Chore("annotation.services.leases.expire_leases", 30),
    *intake.CHORES,
    *exchange.CHORES,
    *learning.CHORES,
    *insights.CHORES,
]
