"""The demo's accounts, and the scripts that stand in for them before anyone signs in."""

from collections.abc import Mapping

from annotation.accounts.services import people
from annotation.demo.images import Simulated
from annotation.models import Project, Role, Seat, User
from annotation.projects.services import projects
from annotation.workflow.queries.tasks import candidates_for
from annotation.workflow.services import answers, flags, leases
from labeling.shapes import Shapes, from_json
from labeling.simulation.annotators import Scene, team
from labeling.workflow.decision import Route

ROLES = {
    "demo-admin": Role.ADMIN,
    **{f"demo-annotator{number}": Role.ANNOTATOR for number in (1, 2, 3)},
    **{f"demo-reviewer{number}": Role.REVIEWER for number in (1, 2, 3)},
}
SECONDS_TO_LOOK, SECONDS_PER_EDIT = 8, 1.2
STRAY_MARK = (10, 10, 40, 40)


def prepare_accounts(password: str) -> None:
    for name, role in ROLES.items():
        if user := User.objects.filter(username=name).first():
            people.update_user(user, password=password)
        else:
            people.create_user(name, password, is_site_admin=role == Role.ADMIN)


class ScriptedTeam:
    def __init__(self, project: Project, images: Mapping[int, Simulated]) -> None:
        self.project, self.images = project, images
        self.scripts = dict(zip(ROLES, team(project.kind, len(ROLES)), strict=True))
        for name, role in ROLES.items():
            projects.set_role(project, people.user_named(name), role)

    def label_next(self, *, with_a_slip: bool = False) -> None:
        """The annotators answer one image. With a slip by one of them, it goes to a vote."""
        for number, name in enumerate(_named(Role.ANNOTATOR)):
            if seat := self._take(name, Seat.Task.LABEL):
                shown = seat.round.prediction if seat.round.route != Route.BLIND else None
                prelabel = from_json(shown.shapes) if shown else None
                work = self.scripts[name].answer(self._scene(seat), prelabel)
                shapes = self._slipped(work.shapes) if with_a_slip and number == 0 else work.shapes
                seconds = SECONDS_TO_LOOK + SECONDS_PER_EDIT * work.edits
                attributes = self.images[seat.round.sample_id].attributes
                answers.submit(seat, answers.Work(shapes, attributes, seconds, work.edits))

    def vote_on_all(self) -> None:
        for name in _named(Role.REVIEWER):
            while seat := self._take(name, Seat.Task.VOTE):
                shown = [from_json(candidate.shapes or {}) for candidate in candidates_for(seat)]
                answers.vote(seat, self.scripts[name].vote(self._scene(seat), shown), SECONDS_TO_LOOK)

    def flag_next_vote(self, note: str) -> None:
        if seat := self._take(_named(Role.REVIEWER)[0], Seat.Task.VOTE):
            sample = seat.round.sample
            left, top, right, bottom = sample.region or (0, 0, sample.width, sample.height)
            flags.flag(seat, note, [(left + right) / 2, (top + bottom) / 2])

    def _slipped(self, shapes: Shapes) -> Shapes:
        """Without the last mark; or, if there are none, with a stray one."""
        if not shapes:
            return from_json({self.project.classes[0]["key"]: [STRAY_MARK[: self.project.kind.row_width]]})
        key = min(shapes)
        return shapes | {key: shapes[key][:-1]}

    def _take(self, name: str, task: Seat.Task) -> Seat | None:
        return leases.take_seat(self.project, people.user_named(name), task)

    def _scene(self, seat: Seat) -> Scene:
        sample = seat.round.sample
        return Scene(self.images[sample.pk].truth, sample.width, sample.height)


def _named(role: Role) -> list[str]:
    return [name for name, held in ROLES.items() if held == role]
