"""Settings. Whatever a lab may change comes from the environment; docs/server.md lists it."""

from datetime import timedelta
from urllib.parse import urlsplit

from django.utils.functional import lazy
from tzlocal import get_localzone_name

from labsys import datadir
from labsys import environment as env

# The lab

env.setting("LABSYS_DEMO", env.one_of("0", "1"), "0")  # `datadir` reads it, before Django starts.
DATA_DIR = datadir.current_folder()
TIME_ZONE = env.optional("LABSYS_TIME_ZONE", env.time_zone) or get_localzone_name() or "UTC"
CODE_PAGE = env.setting("LABSYS_CODE_PAGE", env.code_page, "cp1252")
SITE_URL = env.optional("LABSYS_URL", env.site_url) or ""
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
    "labsys.views.signin.requirement.RequireSecondFactor",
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
    "formatters": {
        "plain": {
            "class": "labsys.log_format.WithoutKeys",
            "format": "%(asctime)s %(levelname)s %(name)s: %(message)s",
        }
    },
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "WARNING"},
        "django.request": {"level": "ERROR"},
        "specimens.jobqueue": {
            "level": env.setting("LABSYS_LOG_LEVEL", env.one_of(*env.LOG_LEVELS), "WARNING")
        },
        "waitress.queue": {"level": "ERROR"},
    },
}

# Database

DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
database = env.optional("DATABASE_URL", env.database_url) or {
    "ENGINE": "django.db.backends.sqlite3",
    "NAME": DATA_DIR / datadir.DATABASE_NAME,
}
if "sqlite" in database["ENGINE"]:
    database["OPTIONS"] = {
        # Without fullfsync, macOS reports a write as safe while it is still in the disk's cache.
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA fullfsync=ON",
        "transaction_mode": "IMMEDIATE",
        "timeout": 30,
        "cached_statements": 48,  # Enough for a page. By default each thread keeps 128, many of them wide.
    }
DATABASES = {"default": database | {"CONN_MAX_AGE": None, "CONN_HEALTH_CHECKS": True}}
SIMPLE_HISTORY_HISTORY_CHANGE_REASON_USE_TEXT_FIELD = True

# Safety

DEBUG = False
# Lazy, so that commands which need no lab leave no folder behind.
SECRET_KEY = env.optional("LABSYS_SECRET_KEY", str) or lazy(datadir.secret_key, str)()
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
if SITE_URL:
    ALLOWED_HOSTS.append(urlsplit(SITE_URL).hostname or "")
    CSRF_TRUSTED_ORIGINS = [SITE_URL]
# labsys itself speaks no TLS, so an https address means that a proxy is in front of it.
PROXY_COUNT = env.setting("LABSYS_PROXIES", env.count, "1" if SITE_URL.startswith("https:") else "0")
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
# It stores the other fields of a failed form.
AXES_SENSITIVE_PARAMETERS = [
    "username",
    "ip_address",
    "code",
    "old_password",
    "new_password1",
    "new_password2",
]

# OpenID Connect is off until LABSYS_OIDC_ISSUER is set.

OIDC_ISSUER = env.optional("LABSYS_OIDC_ISSUER", env.issuer_url) or ""
OIDC_CLIENT_ID = env.setting("LABSYS_OIDC_CLIENT_ID", str, "")
OIDC_CLIENT_SECRET = env.setting("LABSYS_OIDC_CLIENT_SECRET", str, "")
OIDC_NAME = env.setting("LABSYS_OIDC_NAME", str, "single sign-on")
env.together("LABSYS_OIDC_ISSUER", "LABSYS_OIDC_CLIENT_ID", "LABSYS_OIDC_CLIENT_SECRET", also="LABSYS_URL")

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

mail = env.optional("LABSYS_EMAIL_URL", env.mail_url)
MAIL_IS_SET_UP = bool(mail)
vars().update(mail or {})
DEFAULT_FROM_EMAIL = env.setting("LABSYS_EMAIL_FROM", env.mail_address, "labsys@localhost")
EMAIL_TIMEOUT = 30

# Background work

REDIS_URL = env.optional("REDIS_URL", env.redis_url) or ""
RETRAIN_QUIET = env.setting("LABSYS_RETRAIN_QUIET_SECONDS", env.pause, "60")
RETRAIN_AT_LATEST = env.setting("LABSYS_RETRAIN_LATEST_SECONDS", env.pause, "900")
NIGHTLY_AT = env.setting("LABSYS_NIGHTLY_AT", env.time_of_day, "03:15")
NIGHTLY_BACKUP = env.setting("LABSYS_NIGHTLY_BACKUP", env.one_of("0", "1"), "1") == "1"
BACKUP_DIR = env.optional("LABSYS_BACKUP_DIR", env.folder) or DATA_DIR / "backups"
JOB_LEASE = env.setting("LABSYS_LEASE_SECONDS", env.interval, "30")
SWEEP_SECONDS = env.setting("LABSYS_SWEEP_SECONDS", env.interval, "300").total_seconds()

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
