from dataclasses import asdict
from itertools import chain
from typing import Any

from django.core.management import CommandError

from annotation.management import base
from annotation.management.progress import bar
from annotation.models import Project
from annotation.queries import integrity
from labeling.wording import counted


class Command(base.Command):
    def handle(self, **options: Any) -> None:
        files, faults = integrity.stored_files(), 0
        file_faults = filter(None, map(integrity.file_fault, bar(files)))
        for fault in chain(integrity.workflow_faults(), file_faults):
            self.emit(asdict(fault), f"{fault.subject}: {fault.problem}")
            faults += 1
        if faults:
            raise CommandError(f"Found {counted(faults, 'fault')}.")
        sound = f"The workflow is consistent, and the hashes of {counted(len(files), 'file')} match."
        self.say(sound if Project.objects.exists() else base.no_projects())
