"""Networks, training and inference. Only `mlworker.tasks` knows Django."""

import os

# Before torch loads. Threads that spin for long while they wait make a network many times slower as soon as
# anything else, such as the web server, wants a core.
os.environ.setdefault("GOMP_SPINCOUNT", "3000")
