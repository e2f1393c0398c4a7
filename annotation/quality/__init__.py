"""What admins judge a project by: dashboards, the gallery and each image's history."""
