"""Settings, from `PLATEMARK_*` environment variables. The defaults suit one machine."""

from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from django.conf.locale import LANG_INFO
from django.utils.translation import to_language

from annotation.locale import CATALOGUES
from annotation.runtime.environment import (
    names,
    one_of,
    postgres_url,
    refuse_misspellings,
    setting,
    switch,
    url_with,
)
from annotation.runtime.home import prepare_home, stored_secret_key
from annotation.runtime.sign_on_settings import group_roles, ldap_settings, oidc_settings

HOME = prepare_home()
SCRATCH = HOME / "scratch"
_PACKAGE = Path(__file__).resolve().parent
# Inside the package when installed, beside it in a checkout.
FRONTEND = _PACKAGE / "frontend" if (_PACKAGE / "frontend").is_dir() else _PACKAGE.parent / "frontend"

DEBUG = False
SECRET_KEY = setting("SECRET_KEY", "") or stored_secret_key(HOME)
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *names(setting("ALLOWED_HOSTS", ""))]

INSTALLED_APPS = [
    "annotation.runtime.apps.AnnotationConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "drf_spectacular",
    "drf_spectacular_sidecar",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "annotation.runtime.middleware.restrict_hosts_and_sources",
    "annotation.api.browser_app.compress_static_files",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "annotation.runtime.telemetry.measure_requests",
    "annotation.runtime.middleware.drain_refused_uploads",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "annotation.locale.translation.LanguageMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
]
ROOT_URLCONF = "annotation.urls"
TEMPLATES = [{"BACKEND": "django.template.backends.django.DjangoTemplates", "APP_DIRS": True}]
LANGUAGE_CODE = "en"
LANGUAGES = [(code, LANG_INFO[code]["name_local"]) for code in ("en", *map(to_language, CATALOGUES))]
# Where the web process compiles the catalogues to as it starts.
LOCALE_PATHS = [HOME / "locale"]
LANGUAGE_COOKIE_NAME = "platemark_language"
TIME_ZONE = setting("TIME_ZONE", "UTC", lambda name: ZoneInfo(name).key)

_SQLITE: dict[str, Any] = {
    "ENGINE": "django.db.backends.sqlite3",
    "NAME": HOME / "platemark.sqlite3",
    # Writers queue instead of failing, and an acknowledged answer survives a power cut.
    "OPTIONS": {
        "transaction_mode": "IMMEDIATE",
        "timeout": 120,
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL",
    },
}
DATABASES = {"default": setting("DATABASE_URL", _SQLITE, postgres_url) | {"CONN_MAX_AGE": None}}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

STORAGES: dict[str, dict[str, Any]] = {
    "default": {
        "BACKEND": "annotation.files.storage.DurableFileSystemStorage",
        "OPTIONS": {"location": HOME / "files"},
    },
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
S3_ENDPOINT = setting("S3_ENDPOINT", "", url_with("https", "http")) or None
S3_BUCKET = setting("S3_BUCKET", "")
# Arguments of botocore's `Config`. The limit on reading is for silence, not for a whole file.
S3_TIME_LIMITS: dict[str, Any] = {
    "connect_timeout": 2,
    "read_timeout": 3.5,
    "retries": {"total_max_attempts": 4},
}
if S3_BUCKET:
    from botocore.config import Config  # slow to import, and most sites never need it

    STORAGES["default"] = {
        "BACKEND": "annotation.files.s3.PromptS3Storage",
        "OPTIONS": {
            "bucket_name": S3_BUCKET,
            "endpoint_url": S3_ENDPOINT,
            "client_config": Config(**S3_TIME_LIMITS),
            "max_memory_size": 8 * 2**20,
        },
    }
FILE_UPLOAD_TEMP_DIR = SCRATCH
DATA_UPLOAD_MAX_NUMBER_FILES = 10_000

# The browser app is served as written. Its modules have fixed names, so browsers must revalidate them.
STATIC_URL = "/static/"
STATICFILES_DIRS = [FRONTEND]
WHITENOISE_USE_FINDERS = True
WHITENOISE_MAX_AGE = 0
WHITENOISE_ALLOW_ALL_ORIGINS = False

AUTH_USER_MODEL = "annotation.User"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
OIDC = oidc_settings()
LDAP = ldap_settings()
GROUP_ROLES = setting("GROUP_ROLES", group_roles(""), group_roles)
# Cookies ignore ports, so the usual names would clash with other Django apps on the same host.
SESSION_COOKIE_NAME = "platemark_session"
CSRF_COOKIE_NAME = "platemark_csrf"
if setting("BEHIND_HTTPS_PROXY", False, switch):
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = True
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_REDIRECT_EXEMPT = ["^api/health/$"]
# Whether subdomains and browsers' preload lists are bound to HTTPS is for the domain's owner to say.
SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "annotation.accounts.api.authentication.TokenAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_RENDERER_CLASSES": ["annotation.api.encoding.JsonRenderer"],
    "DEFAULT_PARSER_CLASSES": ["annotation.api.encoding.JsonParser"],
    "DEFAULT_SCHEMA_CLASS": "annotation.api.schema.SchemaBySubject",
    "EXCEPTION_HANDLER": "annotation.api.errors.handle",
    "TEST_REQUEST_DEFAULT_FORMAT": "json",
    # `format` is ours: it names a label format.
    "URL_FORMAT_OVERRIDE": None,
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Platemark API",
    "VERSION": "1",
    "SERVE_INCLUDE_SCHEMA": False,
    "COMPONENT_SPLIT_REQUEST": True,
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
    # With 150 rows or more open, the page draws only those in view, and a browser's search misses the rest.
    "SWAGGER_UI_SETTINGS": {"deepLinking": True, "docExpansion": "none", "tagsSorter": "alpha"},
    "POSTPROCESSING_HOOKS": ["annotation.api.schema.add_errors"],
}

REDIS_URL = setting("REDIS_URL", "", url_with("redis", "rediss"))
# A running job that has sent no heartbeat for this long is taken for dead.
JOB_STALE_SECONDS = setting("JOB_STALE_SECONDS", 60.0, float)

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "annotation": {
            "level": setting("LOG_LEVEL", "WARNING", one_of(info="INFO", warning="WARNING", error="ERROR"))
        },
        "django.request": {"level": "ERROR"},
    },
}

refuse_misspellings()
