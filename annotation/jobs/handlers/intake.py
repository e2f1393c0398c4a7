from annotation.jobs.kinds import Chore, Handler

HANDLERS: dict[str, Handler] = {}
CHORES: list[Chore] = []
