from django.urls import path

from annotation.line.api import inspection, station_files

urlpatterns = [
    path("projects/<slug:slug>/inspect/", inspection.InspectView.as_view()),
    path("projects/<slug:slug>/models/<id:number>/station-file/", station_files.StationFileView.as_view()),
]
