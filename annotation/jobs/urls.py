from django.urls import path

from annotation.jobs import api

urlpatterns = [
    path("projects/<slug:slug>/jobs/", api.JobsView.as_view()),
    path("jobs/<id:job_id>/", api.JobView.as_view()),
    path("jobs/<id:job_id>/cancel/", api.CancelJobView.as_view()),
]
