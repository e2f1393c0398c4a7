"""What the API of every subject is built from."""
