from django.urls import path

from annotation.intake.api import screening, sources, uploads

urlpatterns = [
    path("projects/<slug:slug>/screening/", screening.ScreeningView.as_view()),
    path("projects/<slug:slug>/screening/set-aside/", screening.SetAsideImagesView.as_view()),
    path("projects/<slug:slug>/screening/clusters/", screening.ClustersView.as_view()),
    path("projects/<slug:slug>/screening/restore/", screening.RestoreSetAsideView.as_view()),
    path("projects/<slug:slug>/watches/", sources.WatchesView.as_view()),
    path("projects/<slug:slug>/watches/<id:watch_id>/", sources.WatchView.as_view()),
    path("projects/<slug:slug>/serial-pattern/", sources.SerialPatternView.as_view()),
    path("projects/<slug:slug>/uploads/", uploads.UploadsView.as_view()),
]
