from dataclasses import asdict
from itertools import chain
from typing import Any

from django.core.management import CommandError
from tqdm import tqdm

from annotation.management import base
from annotation.models import Project
from annotation.queries import integrity


class Command(base.Command):
    def handle(self, **options: Any) -> None:
        files, faults = integrity.stored_files(), 0
        file_faults = filter(None, map(integrity.file_fault, tqdm(files, disable=None, leave=False)))
        for fault in chain(integrity.workflow_faults(), file_faults):
            self.emit(asdict(fault), f"{fault.subject}: {fault.problem}")
            faults += 1
        if faults:
            raise CommandError(f"Faults found: {faults}.")
        sound = f"The workflow is consistent, and all {len(files)} files match their hashes."
        self.say(sound if Project.objects.exists() else base.no_projects())
