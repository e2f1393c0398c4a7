from django.urls import path

from annotation.runtime import api

urlpatterns = [
    path("health/", api.HealthView.as_view()),
    path("metrics/", api.MetricsView.as_view()),
]
