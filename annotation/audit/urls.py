from django.urls import path

from annotation.audit import api

urlpatterns = [
    path("audit/", api.AuditView.as_view()),
    path("audit/download/", api.AuditDownloadView.as_view()),
    path("projects/<slug:slug>/audit/", api.AuditView.as_view()),
    path("projects/<slug:slug>/audit/download/", api.AuditDownloadView.as_view()),
]
