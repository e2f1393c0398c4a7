from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from django.core.management import CommandError

from annotation.files import integrity, references
from annotation.management import base
from annotation.management.progress import bar
from annotation.models import Project
from labeling.wording import counted

HOW_TO_MEND = "To mend an image's file, ingest or upload its original again."


class Command(base.Command):
    def handle(self, **options: Any) -> None:
        files = [*references.stored_files(), *references.awaited_files()]
        fail_on(self, [*integrity.workflow_faults(), *integrity.file_faults(bar(files))])
        sound = f"The workflow is consistent, and the hashes of {counted(len(files), 'file')} match."
        self.say(sound if Project.objects.exists() else base.no_projects())


def fail_on(command: base.Command, faults: Sequence[integrity.Fault], *remarks: str) -> None:
    for fault in faults:
        command.emit(asdict(fault), f"{fault.subject}: {fault.problem}")
    if faults:
        advice = [HOW_TO_MEND] if any(fault.subject.startswith("images/") for fault in faults) else []
        raise CommandError(" ".join([f"Found {counted(len(faults), 'fault')}.", *remarks, *advice]))
