import os

from django.core.wsgi import get_wsgi_application

from annotation.runtime.outages import Outage

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "annotation.settings")
application = get_wsgi_application()
Outage.is_web_process = True
