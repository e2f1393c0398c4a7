"""Accounts, signing in and API tokens."""
