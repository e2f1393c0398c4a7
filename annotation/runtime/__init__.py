"""The processes that run an installation, and their health."""
