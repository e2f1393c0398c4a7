"""The process in which an isolated job runs: `python -m annotation.jobs.isolated JOB ATTEMPT`."""

import os
import sys

import django

from annotation.runtime.processes import die_with_parent, lower_priority


def main(job_id: str, attempt: str) -> None:
    lower_priority()
    die_with_parent()
    django.setup()
    from annotation.jobs.execution import call_handler
    from annotation.models import Job

    call_handler(Job.objects.get(pk=job_id, attempt=attempt))
    # Not by way of the interpreter's clean-up, which is slow with torch loaded and waits for its threads.
    os._exit(0)


if __name__ == "__main__":
    main(*sys.argv[1:])
