"""Stored files, their renditions and backups."""
