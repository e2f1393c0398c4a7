from django.urls import path

from annotation.intake.api import batches, screening, sources, tags, uploads

urlpatterns = [
    path("projects/<slug:slug>/screening/", screening.ScreeningView.as_view()),
    path("projects/<slug:slug>/screening/set-aside/", screening.SetAsideImagesView.as_view()),
    path("projects/<slug:slug>/screening/clusters/", screening.ClustersView.as_view()),
    path("projects/<slug:slug>/screening/restore/", screening.RestoreSetAsideView.as_view()),
    path("projects/<slug:slug>/watches/", sources.WatchesView.as_view()),
    path("projects/<slug:slug>/watches/<id:watch_id>/", sources.WatchView.as_view()),
    path("projects/<slug:slug>/serial-pattern/", sources.SerialPatternView.as_view()),
    path("projects/<slug:slug>/uploads/", uploads.UploadsView.as_view()),
    path("projects/<slug:slug>/batches/", batches.BatchesView.as_view()),
    path("projects/<slug:slug>/batches/<id:batch_id>/", batches.BatchView.as_view()),
    path("projects/<slug:slug>/batches/<id:batch_id>/files/", batches.BatchFilesView.as_view()),
    path("projects/<slug:slug>/batches/<id:batch_id>/report/", batches.BatchReportView.as_view()),
    path("projects/<slug:slug>/tags/", tags.TagsView.as_view()),
    path("projects/<slug:slug>/tags/pattern/", tags.MetadataPatternView.as_view()),
    path("projects/<slug:slug>/tags/table/", tags.TagTableView.as_view()),
    path("projects/<slug:slug>/attributes/", tags.OwnAttributesView.as_view()),
]
