from django.urls import path

from annotation.exchange.api import exports, imports, releases, splits, undo

urlpatterns = [
    path("projects/<slug:slug>/formats/", exports.FormatsView.as_view()),
    path("projects/<slug:slug>/exports/", exports.ExportsView.as_view()),
    path("exports/<id:job_id>/", exports.DownloadView.as_view()),
    path("projects/<slug:slug>/label-uploads/", imports.LabelUploadsView.as_view()),
    path("projects/<slug:slug>/label-uploads/<id:upload_id>/import/", imports.ImportView.as_view()),
    path("projects/<slug:slug>/imported-prelabels/", undo.ImportedPrelabelsView.as_view()),
    path("projects/<slug:slug>/batches/<id:batch_id>/undo/", undo.UndoView.as_view()),
    path("projects/<slug:slug>/splits/", splits.SplitsView.as_view()),
    path("projects/<slug:slug>/splits/redraw/", splits.RedrawView.as_view()),
    path("projects/<slug:slug>/releases/", releases.ReleasesView.as_view()),
    path(
        "projects/<slug:slug>/releases/<id:before_id>/changes/<id:after_id>/",
        releases.ReleaseComparisonView.as_view(),
    ),
]
