from django.urls import include, path, re_path

from annotation.api import browser_app

urlpatterns = [
    path("api/", include("annotation.api.urls")),
    path("catalogues/<slug:language>.js", browser_app.catalogue),
    re_path(r"^(?!api/|static/)", browser_app.page),
]
handler404 = "annotation.api.errors.not_found"
handler500 = "annotation.api.errors.server_error"
