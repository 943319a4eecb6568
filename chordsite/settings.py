"""Settings, all read from the environment. docs/settings.md describes them. Importing this writes nothing."""

from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import environ

from chordsite import data_folder

env = environ.Env()

DATA_DIR = data_folder.location()
PACKAGE_DIR = Path(__file__).resolve().parent
# A wheel carries the templates and static files inside the package; a checkout has them beside it.
ASSETS_DIR = PACKAGE_DIR if (PACKAGE_DIR / "templates").is_dir() else PACKAGE_DIR.parent

DEBUG = env.bool("CHORDSITE_DEBUG", False)
SECRET_KEY = env.str("CHORDSITE_SECRET_KEY", "") or data_folder.secret_key()

# Addresses

PORT = env.int("CHORDSITE_PORT", 8000)
SITE_URL = env.str("CHORDSITE_URL", "").rstrip("/")
SITE_ORIGINS = [f"http://127.0.0.1:{PORT}", f"http://localhost:{PORT}", *filter(None, [SITE_URL])]
ALLOWED_HOSTS = [urlsplit(origin).hostname for origin in SITE_ORIGINS]
CSRF_TRUSTED_ORIGINS = SITE_ORIGINS
CSRF_FAILURE_VIEW = "chordsite.refusals.stale_form"

BEHIND_TLS_PROXY = SITE_URL.startswith("https://")
if BEHIND_TLS_PROXY:
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_REDIRECT_EXEMPT = [r"^healthz$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = True
    # Joining the browsers' preload list is hard to undo, so it is left to the operator's proxy.
    SILENCED_SYSTEM_CHECKS = ["security.W021"]

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": ["'self'"],
        "img-src": ["'self'", "data:"],
        "media-src": ["'self'", "blob:"],
        "object-src": ["'none'"],
        "base-uri": ["'none'"],
        "form-action": ["'self'"],
        "frame-ancestors": ["'none'"],
    }
}

# The application

INSTALLED_APPS = [
    "chordsite",
    "accounts",
    "generation",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "allauth",
    "allauth.account",
    "django_htmx",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "chordsite.middleware.SiteMiddleware",
]
ROOT_URLCONF = "chordsite.urls"
ASGI_APPLICATION = "chordsite.asgi.application"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS_DIR / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
TIME_ZONE = env.str("CHORDSITE_TIME_ZONE", "UTC")
USE_I18N = False

STATIC_URL = "/static/"
STATIC_ROOT = DATA_DIR / data_folder.STATIC
STATICFILES_DIRS = [ASSETS_DIR / "static"]
# Modules import each other by plain name, so browsers must revalidate, or an upgrade would mix old and new ones.
WHITENOISE_MAX_AGE = 0

SOUNDFONT = env.str("CHORDSITE_SOUNDFONT", "")

# Database, files, queue and cache

DATABASES = {"default": env.db_url("DATABASE_URL") if env.str("DATABASE_URL", "") else {}}
if not DATABASES["default"]:
    DATABASES["default"] = {"ENGINE": "django.db.backends.sqlite3", "NAME": DATA_DIR / data_folder.DATABASE}
if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    # Concurrent writers get "database is locked" unless both WAL and immediate transactions are on.
    DATABASES["default"]["OPTIONS"] = {
        "init_command": "PRAGMA journal_mode=WAL",
        "transaction_mode": "IMMEDIATE",
        "timeout": 30,
    }
else:
    # Under ASGI each request has a thread of its own, so only a pool reuses connections.
    DATABASES["default"].setdefault("OPTIONS", {})["pool"] = {"min_size": 1, "max_size": 16, "reconnect_timeout": 2}
    DATABASES["default"]["DISABLE_SERVER_SIDE_CURSORS"] = True  # They outlive a transaction, which a pooler forbids.
    DATABASES["default"]["CONN_HEALTH_CHECKS"] = True

FILE_STORAGE = env.str("CHORDSITE_STORAGE", "") or str(DATA_DIR / data_folder.FILES)
STORAGES: dict[str, dict[str, Any]] = {
    "default": {"BACKEND": "chordsite.storage.DurableStorage", "OPTIONS": {"location": FILE_STORAGE}},
    "staticfiles": {"BACKEND": "chordsite.storage.GzippedStatic"},
}
if FILE_STORAGE.startswith("s3://"):
    from botocore.config import Config

    patience = Config(connect_timeout=0.5, read_timeout=5, retries={"mode": "standard", "total_max_attempts": 2})
    bucket, _, prefix = FILE_STORAGE.removeprefix("s3://").partition("/")
    STORAGES["default"] = {
        "BACKEND": "storages.backends.s3.S3Storage",
        "OPTIONS": {"bucket_name": bucket, "location": prefix, "client_config": patience},
    }

REDIS_URL = env.str("REDIS_URL", "")
CACHES: dict[str, dict[str, Any]]
CELERY_BROKER_TRANSPORT_OPTIONS: dict[str, Any]
if REDIS_URL:
    CACHES = {
        "default": {
            "BACKEND": "django.core.cache.backends.redis.RedisCache",
            "LOCATION": REDIS_URL,
            "OPTIONS": {"socket_connect_timeout": 0.3, "socket_timeout": 1},
        }
    }
    CHANNEL_LAYERS = {
        "default": {
            "BACKEND": "channels_redis.core.RedisChannelLayer",
            # With redis-py's own, shorter timeout the layer drops a connection that is merely idle.
            "CONFIG": {
                "hosts": [{"address": REDIS_URL, "socket_connect_timeout": 0.3, "socket_timeout": 30}],
                "group_expiry": 60,
                "capacity": 5000,
            },
        }
    }
    CELERY_BROKER_URL = REDIS_URL
    # The sweep sends a lost message again, so no request waits to connect and Redis need not hear of acknowledgements.
    # One that failed would count against the worker's prefetch limit for good.
    CELERY_BROKER_TRANSPORT_OPTIONS = {"max_retries": 0, "socket_connect_timeout": 0.3, "ack_emulation": False}
else:
    CACHES = {
        "default": {"BACKEND": "django.core.cache.backends.locmem.LocMemCache", "OPTIONS": {"MAX_ENTRIES": 20_000}}
    }
    CELERY_BROKER_URL = "filesystem://localhost//"
    CELERY_BROKER_TRANSPORT = "chordsite.broker:Transport"
    CELERY_BROKER_TRANSPORT_OPTIONS = {
        "data_folder_in": str(DATA_DIR / data_folder.QUEUE),
        "data_folder_out": str(DATA_DIR / data_folder.QUEUE),
        "control_folder": str(DATA_DIR / data_folder.QUEUE / "control"),
        "polling_interval": 0.025,
    }

# Accounts

AUTH_USER_MODEL = "accounts.User"
AUTHENTICATION_BACKENDS = ["allauth.account.auth_backends.AuthenticationBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]
LOGIN_URL = "account_login"
LOGIN_REDIRECT_URL = "library"
ACCOUNT_LOGIN_METHODS = {"username", "email"}
ACCOUNT_SIGNUP_FIELDS = ["username*", "email*", "password1*", "password2*"]
ACCOUNT_ADAPTER = "accounts.adapter.AccountAdapter"
ACCOUNT_FORMS = {
    "login": "accounts.forms.LoginForm",
    "signup": "accounts.forms.SignupForm",
    "reset_password": "accounts.forms.ResetPasswordForm",
}
ACCOUNT_SESSION_REMEMBER = True
ACCOUNT_CHANGE_EMAIL = True
ACCOUNT_EMAIL_UNKNOWN_ACCOUNTS = False
ACCOUNT_EMAIL_SUBJECT_PREFIX = "[Chordsite] "
ACCOUNT_EMAIL_VERIFICATION = "optional" if env.str("EMAIL_URL", "") else "none"
DEFAULT_FROM_EMAIL = env.str("CHORDSITE_FROM_EMAIL", "chordsite@localhost")
vars().update(env.email_url_config(env.str("EMAIL_URL", "") or "consolemail://"))
EMAIL_TIMEOUT = 10

# Limits

MEGABYTE = 1024 * 1024
MAX_REQUEST_BYTES = env.int("CHORDSITE_MAX_REQUEST_MB", 32) * MEGABYTE
MAX_SOCKET_MESSAGE_BYTES = 16 * 1024
STORAGE_QUOTA_BYTES = env.int("CHORDSITE_STORAGE_QUOTA_MB", 200) * MEGABYTE
JOBS_AT_ONCE = {"quick": env.int("CHORDSITE_QUICK_JOBS", 200), "training": env.int("CHORDSITE_TRAINING_JOBS", 10)}
DATA_UPLOAD_MAX_NUMBER_FILES = 200

# What one member, or one visitor's address, may do in a minute. A whole class may share an address.
RATE_LIMITS_ON = env.bool("CHORDSITE_RATE_LIMITS", True)
RATES_PER_MINUTE = {
    "upload": 300,
    "job": 600,
    "socket": 600,
    "edit": 1200,
    "render": 120,
    "trial": 20,
    "complaint": 10,
    "account": 6,
}
ACCOUNT_RATE_LIMITS = RATE_LIMITS_ON and {
    "signup": "60/10m/ip",
    "login": "120/m/ip",
    "login_failed": "60/m/ip,8/5m/key",
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "{asctime} {levelname} {name}: {message}", "style": "{"}},
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["console"], "level": env.str("CHORDSITE_LOG_LEVEL", "WARNING")},
    "loggers": {"django": {"handlers": [], "level": "NOTSET"}, "django.request": {"level": "ERROR"}},
}
