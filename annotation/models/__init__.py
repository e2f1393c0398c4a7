from annotation.models import exchange, insights, intake, learning
from annotation.models.jobs import Job
from annotation.models.people import ApiToken, User
from annotation.models.projects import Membership, Project, Role
from annotation.models.rounds import Flag, Round, Seat
from annotation.models.samples import Event, Label, Prediction, Sample

__all__ = [
    "ApiToken",
    "Event",
    "Flag",
    "Job",
    "Label",
    "Membership",
    "Prediction",
    "Project",
    "Role",
    "Round",
    "Sample",
    "Seat",
    "User",
    "exchange",
    "insights",
    "intake",
    "learning",
]
