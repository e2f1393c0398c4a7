from django.apps import AppConfig
from django.db import connection


class AnnotationConfig(AppConfig):
    name = "annotation"

    def ready(self) -> None:
        if connection.vendor == "postgresql":
            from psycopg2.extensions import set_wait_callback

            from annotation.runtime import postgres

            set_wait_callback(postgres.wait)
