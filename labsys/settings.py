"""Settings. Whatever a lab may change comes from the environment; docs/server.md lists it."""

from datetime import time, timedelta
from urllib.parse import urlsplit

import environ
from django.utils.functional import lazy
from tzlocal import get_localzone_name

from labsys import datadir

env = environ.Env()

# The lab

DATA_DIR = datadir.current_folder()
TIME_ZONE = env.str("LABSYS_TIME_ZONE", default="") or get_localzone_name() or "UTC"
CODE_PAGE = env.str("LABSYS_CODE_PAGE", default="cp1252")
SITE_URL = env.str("LABSYS_URL", default="").rstrip("/")
LANGUAGE_CODE = "en"
USE_I18N = False
FORMAT_MODULE_PATH = "labsys.formats"

# The site

INSTALLED_APPS = [
    "labsys",
    "predictions",
    "specimens",
    "labsys.site_config.SiteConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "axes",
    "django_filters",
    "django_htmx",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "rest_framework",
    "simple_history",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "specimens.web.upload_limit.middleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "axes.middleware.AxesMiddleware",
]
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": ["specimens.templatetags.lab"],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
        },
    }
]
ROOT_URLCONF = "labsys.urls"
STATIC_URL = "/static/"
# Served from the installed packages, so that there is no collectstatic step.
WHITENOISE_USE_FINDERS = True
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "WARNING"},
        "django.request": {"level": "ERROR"},
        "specimens.jobqueue": {"level": env.str("LABSYS_LOG_LEVEL", default="WARNING")},
        "waitress.queue": {"level": "ERROR"},
    },
}

# Database

DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
if env.str("DATABASE_URL", default=""):
    database = env.db("DATABASE_URL")
else:
    database = {"ENGINE": "django.db.backends.sqlite3", "NAME": DATA_DIR / datadir.DATABASE_NAME}
if "sqlite" in database["ENGINE"]:
    database["OPTIONS"] = {
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL",
        "transaction_mode": "IMMEDIATE",
        "timeout": 30,
        "cached_statements": 8,  # Each thread would otherwise keep 128 compiled queries, many of them wide.
    }
DATABASES = {"default": database | {"CONN_MAX_AGE": None, "CONN_HEALTH_CHECKS": True}}
SIMPLE_HISTORY_HISTORY_CHANGE_REASON_USE_TEXT_FIELD = True

# Safety

DEBUG = False
# Lazy, so that commands which need no lab leave no folder behind.
SECRET_KEY = env.str("LABSYS_SECRET_KEY", default="") or lazy(datadir.secret_key, str)()
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
if SITE_URL:
    ALLOWED_HOSTS.append(urlsplit(SITE_URL).hostname or "")
    CSRF_TRUSTED_ORIGINS = [SITE_URL]
if SITE_URL.startswith("https:"):
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_REDIRECT_EXEMPT = ["^healthz$"]
    SECURE_HSTS_SECONDS = 365 * 86400
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
DATA_UPLOAD_MAX_NUMBER_FIELDS = 10_000
DATA_UPLOAD_MAX_MEMORY_SIZE = 10 * 2**20
CSRF_FAILURE_VIEW = "labsys.views.session.csrf_failure"

AUTH_USER_MODEL = "specimens.User"
LOGIN_URL = "admin:login"
LOGIN_REDIRECT_URL = "admin:index"
AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]
# A lab shares one address, so one person's mistakes must not lock out the rest, nor anyone for ever.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = timedelta(minutes=10)
AXES_RESET_ON_SUCCESS = True
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_LOCKOUT_TEMPLATE = "labsys/locked_out.html"
AXES_ENABLE_ADMIN = False

# API

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "specimens.web.authentication.TokenAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["specimens.web.api_sharing.IsSharedWithUser"],
    "DEFAULT_PARSER_CLASSES": [
        "specimens.web.parsers.JSONParser",
        "rest_framework.parsers.MultiPartParser",
        "rest_framework.parsers.FormParser",
    ],
    "DEFAULT_RENDERER_CLASSES": ["specimens.web.api_sharing.JSONRenderer"],
    "DEFAULT_FILTER_BACKENDS": ["specimens.web.filters.Backend"],
    "DEFAULT_PAGINATION_CLASS": "specimens.web.pagination.Pagination",
    "DEFAULT_SCHEMA_CLASS": "specimens.web.schema.AutoSchema",
    "EXCEPTION_HANDLER": "specimens.web.errors.api_exception_handler",
    "TEST_REQUEST_DEFAULT_FORMAT": "json",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "labsys",
    "VERSION": "1",
    "COMPONENT_SPLIT_REQUEST": True,
    "SERVE_INCLUDE_SCHEMA": False,
    # Choices stay inline, since many records have a state or a kind of their own.
    "POSTPROCESSING_HOOKS": ["drf_spectacular.hooks.postprocess_schema_enum_id_removal"],
    "SWAGGER_UI_SETTINGS": {"validatorUrl": None, "docExpansion": "none", "filter": True},
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
}

# Mail is off until LABSYS_EMAIL_URL is set.

MAIL_IS_SET_UP = bool(env.str("LABSYS_EMAIL_URL", default=""))
if MAIL_IS_SET_UP:
    vars().update(env.email_url("LABSYS_EMAIL_URL"))
DEFAULT_FROM_EMAIL = env.str("LABSYS_EMAIL_FROM", default="labsys@localhost")
EMAIL_TIMEOUT = 30

# Background work

REDIS_URL = env.str("REDIS_URL", default="")
RETRAIN_QUIET = timedelta(seconds=env.float("LABSYS_RETRAIN_QUIET_SECONDS", default=60))
RETRAIN_AT_LATEST = timedelta(seconds=env.float("LABSYS_RETRAIN_LATEST_SECONDS", default=900))
NIGHTLY_AT = time.fromisoformat(env.str("LABSYS_NIGHTLY_AT", default="03:15"))
JOB_LEASE = timedelta(seconds=env.float("LABSYS_LEASE_SECONDS", default=30))
SWEEP_SECONDS = env.float("LABSYS_SWEEP_SECONDS", default=300)

CELERY_BROKER_URL = REDIS_URL or "memory://"
CELERY_BROKER_TRANSPORT_OPTIONS = {"socket_connect_timeout": 1, "socket_timeout": 10}
CELERY_BROKER_CONNECTION_RETRY_ON_STARTUP = True
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_TASK_IGNORE_RESULT = True
# Together, these keep a busy worker from holding a message that an idle one could take.
CELERY_TASK_ACKS_LATE = True
CELERY_WORKER_CONCURRENCY = CELERY_WORKER_PREFETCH_MULTIPLIER = 1
CELERY_WORKER_SEND_TASK_EVENTS = True
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
