"""Job handlers: the only part of `mlworker` that knows Django."""
