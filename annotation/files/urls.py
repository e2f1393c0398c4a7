from django.urls import path

from annotation.files import api

urlpatterns = [
    path("storage/", api.StorageView.as_view()),
    path("samples/<id:sample_id>/thumbnail/", api.ThumbnailView.as_view()),
    path("samples/<id:sample_id>/preview/", api.PreviewView.as_view()),
    path("samples/<id:sample_id>/pixels/", api.PixelsView.as_view()),
]
