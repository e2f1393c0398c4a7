from django.urls import path

from annotation.trash import api

urlpatterns = [
    path("projects/<slug:slug>/trash/", api.ProjectTrashView.as_view()),
    path("projects/<slug:slug>/models/<id:number>/delete/", api.DeleteModelView.as_view()),
    path("projects/<slug:slug>/delete/", api.DeleteProjectView.as_view()),
    path("projects/<slug:slug>/archive/", api.ArchiveView.as_view()),
    path("trash/", api.DeletedProjectsView.as_view()),
    path("trash/<id:deletion_id>/", api.DeletionView.as_view()),
    path("trash/<id:deletion_id>/images/<id:image_id>/thumbnail/", api.TrashedThumbnailView.as_view()),
    path("trash/<id:deletion_id>/restore/", api.RestoreView.as_view()),
    path("trash/<id:deletion_id>/purge/", api.PurgeView.as_view()),
]
