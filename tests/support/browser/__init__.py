"""Driving the app in Chromium."""
