"""Code that runs inside an installation to fill its database."""
