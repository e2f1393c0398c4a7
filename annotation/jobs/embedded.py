"""The worker process that `serve` keeps beside the web server."""

import django

from annotation.runtime.processes import die_with_parent, lower_priority

if __name__ == "__main__":
    lower_priority()
    die_with_parent()
    django.setup()
    from annotation.jobs.runner import run_forever

    run_forever()
