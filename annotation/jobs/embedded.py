"""The worker process that `serve` keeps beside the web server."""

import django

from annotation.runtime.processes import die_with_parent, give_way

if __name__ == "__main__":
    give_way()
    die_with_parent()
    django.setup()
    from annotation.jobs.runner import run_forever

    run_forever()
