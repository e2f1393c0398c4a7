from django.urls import path

from annotation.line.api import inspection

urlpatterns = [
    path("projects/<slug:slug>/inspect/", inspection.InspectView.as_view()),
]
