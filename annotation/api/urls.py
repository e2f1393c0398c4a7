"""Each module of this package brings its own `urlpatterns`."""

from importlib import import_module
from pkgutil import iter_modules

from annotation import api

urlpatterns = [
    pattern
    for module in iter_modules(api.__path__)
    if module.name != "urls"
    for pattern in getattr(import_module(f"{api.__name__}.{module.name}"), "urlpatterns", ())
]
