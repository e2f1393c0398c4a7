from django.urls import include, path, re_path

from annotation.accounts import urls as accounts
from annotation.api import browser_app, reference
from annotation.audit import urls as audit
from annotation.exchange import urls as exchange
from annotation.files import urls as files
from annotation.intake import urls as intake
from annotation.jobs import urls as jobs
from annotation.learning import urls as learning
from annotation.line import urls as line
from annotation.projects import urls as projects
from annotation.quality import urls as quality
from annotation.runtime import urls as runtime
from annotation.trash import urls as trash
from annotation.workflow import urls as workflow

api_patterns = [
    *accounts.urlpatterns,
    *projects.urlpatterns,
    *intake.urlpatterns,
    *workflow.urlpatterns,
    *quality.urlpatterns,
    *exchange.urlpatterns,
    *learning.urlpatterns,
    *line.urlpatterns,
    *trash.urlpatterns,
    *audit.urlpatterns,
    *jobs.urlpatterns,
    *files.urlpatterns,
    *runtime.urlpatterns,
    *reference.urlpatterns,
]
urlpatterns = [
    path("api/", include(api_patterns)),
    path("catalogues/<slug:language>.js", browser_app.catalogue),
    re_path(r"^(?!api/|static/)", browser_app.page),
]
handler404 = "annotation.api.errors.not_found"
handler500 = "annotation.api.errors.server_error"
