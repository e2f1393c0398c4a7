"""Networks, training and inference. Only `mlworker.tasks` knows Django."""
