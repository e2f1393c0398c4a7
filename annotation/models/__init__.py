from annotation.models.exchange import ImportItem, LabelUpload, Release, ReleaseItem, SplitShares
from annotation.models.insights import Confirmation, DayTally, PersonDay, RouteDay, ScoredAnswer
from annotation.models.intake import (
    Batch,
    BatchFile,
    Fingerprint,
    SampleTag,
    SerialPattern,
    Watch,
    WatchedFile,
)
from annotation.models.jobs import Job
from annotation.models.learning import Learning, SecondOpinion, TrainedModel
from annotation.models.people import ApiToken, FailedSignIn, User
from annotation.models.projects import Membership, Project, Role
from annotation.models.rounds import Flag, Round, Seat
from annotation.models.samples import Event, Label, Prediction, Sample

__all__ = [
    "ApiToken",
    "Batch",
    "BatchFile",
    "Confirmation",
    "DayTally",
    "Event",
    "FailedSignIn",
    "Fingerprint",
    "Flag",
    "ImportItem",
    "Job",
    "Label",
    "LabelUpload",
    "Learning",
    "Membership",
    "PersonDay",
    "Prediction",
    "Project",
    "Release",
    "ReleaseItem",
    "Role",
    "Round",
    "RouteDay",
    "Sample",
    "SampleTag",
    "ScoredAnswer",
    "Seat",
    "SecondOpinion",
    "SerialPattern",
    "SplitShares",
    "TrainedModel",
    "User",
    "Watch",
    "WatchedFile",
]
