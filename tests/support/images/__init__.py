"""Images to test with."""
