from django.db import models


class FileClaim(models.Model):
    """A row is about to name this file, so it must not be removed."""

    name = models.CharField(max_length=200, db_index=True)
    # By then, whoever claimed it has failed.
    expires_at = models.DateTimeField()


class DiscardedFile(models.Model):
    """A row that named this file is gone. The file goes too, unless another row or a claim names it."""

    name = models.CharField(max_length=200, db_index=True)
    # Set while a process is deciding on the file and removing it.
    removing_until = models.DateTimeField(null=True, db_index=True)
