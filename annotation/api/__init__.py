"""The public API: a module per resource, views with their serializers."""
