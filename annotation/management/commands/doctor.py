from typing import Any

from django.core.management import CommandError

from annotation.management import base
from annotation.runtime.diagnosis import findings
from labeling.wording import counted


class Command(base.Command):
    # It must be able to say why there is none.
    needs_database = False

    def handle(self, **options: Any) -> None:
        problems = 0
        for finding in findings():
            problems += bool(finding.advice)
            advice = finding.advice and f"\n{'':18}{finding.advice}"
            line = f"{'PROBLEM' if finding.advice else 'ok':<8}{finding.subject:<10}{finding.found}{advice}"
            self.emit({**finding._asdict(), "ok": not finding.advice}, line)
        if problems:
            raise CommandError(f"Found {counted(problems, 'problem')}.")
