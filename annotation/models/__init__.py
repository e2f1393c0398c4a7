from annotation.accounts.models import ApiToken, DirectoryLink, FailedSignIn, User
from annotation.audit.models import Action, AuditEntry
from annotation.exchange.models import ImportItem, LabelUpload, Release, ReleaseItem, SplitShares
from annotation.files.models import DiscardedFile, FileClaim
from annotation.intake.models import (
    Batch,
    BatchFile,
    Fingerprint,
    SampleTag,
    SerialPattern,
    Watch,
    WatchedFile,
)
from annotation.jobs.models import Job
from annotation.learning.models import Learning, SecondOpinion, TrainedModel
from annotation.projects.models import (
    GuidelinesPicture,
    GuidelinesVersion,
    Membership,
    Notice,
    Onboarding,
    PinnedExample,
    Preferences,
    Project,
    Role,
)
from annotation.quality.models import Confirmation, DayTally, PersonDay, RouteDay, ScoredAnswer
from annotation.workflow.models.rounds import Flag, Round, Seat
from annotation.workflow.models.samples import Event, Label, Prediction, Sample

__all__ = [
    "Action",
    "ApiToken",
    "AuditEntry",
    "Batch",
    "BatchFile",
    "Confirmation",
    "DayTally",
    "DirectoryLink",
    "DiscardedFile",
    "Event",
    "FailedSignIn",
    "FileClaim",
    "Fingerprint",
    "Flag",
    "GuidelinesPicture",
    "GuidelinesVersion",
    "ImportItem",
    "Job",
    "Label",
    "LabelUpload",
    "Learning",
    "Membership",
    "Notice",
    "Onboarding",
    "PersonDay",
    "PinnedExample",
    "Prediction",
    "Preferences",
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
