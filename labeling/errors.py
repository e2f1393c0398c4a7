class InputError(ValueError):
    """Something a person supplied cannot be used. The message is written for that person."""
