"""The database engine of the default install."""
