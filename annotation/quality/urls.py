from django.urls import path

from annotation.quality.api import dashboards, gallery

urlpatterns = [
    path("projects/<slug:slug>/overview/", dashboards.OverviewView.as_view()),
    path("projects/<slug:slug>/people/", dashboards.PeopleView.as_view()),
    path("projects/<slug:slug>/people/<id:user_id>/trend/", dashboards.PersonTrendView.as_view()),
    path("projects/<slug:slug>/analysis/", dashboards.AnalysisView.as_view()),
    path("projects/<slug:slug>/samples/", gallery.GalleryView.as_view()),
    path("projects/<slug:slug>/samples/ids/", gallery.ImageIdsView.as_view()),
    path("projects/<slug:slug>/samples/actions/", gallery.ImageActionView.as_view()),
    path("samples/<id:sample_id>/history/", gallery.HistoryView.as_view()),
]
