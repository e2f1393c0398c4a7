"""The station: a model on a line PC, with no torch, no Django and nothing that needs POSIX."""
