"""Settings come from the environment. docs/configuration.md lists the variables."""

from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import django_stubs_ext
import environ
from django.core.exceptions import ImproperlyConfigured

from memory_app.environment import (
    choice,
    hour,
    origin,
    price,
    redis_url,
    time_zone,
    webhook,
    whole_number,
)
from memory_app.home import data_folder, last_address, secret_key
from memory_app.text.embedding_models import chosen_model

django_stubs_ext.monkeypatch()
env = environ.Env()

PACKAGE = Path(__file__).resolve().parent
# A wheel carries templates/ and static/ inside the package; a checkout has them beside it.
ASSETS = PACKAGE if (PACKAGE / "templates").is_dir() else PACKAGE.parent

MEMORY_HOME: Path = data_folder()
MEMORY_IDLE_SECONDS: int = whole_number("MEMORY_IDLE_SECONDS", 1800)
MEMORY_LEASE_SECONDS: int = whole_number("MEMORY_LEASE_SECONDS", 120)
MEMORY_LLM_DAILY_TOKENS: int = whole_number("MEMORY_LLM_DAILY_TOKENS", 2_000_000)
MEMORY_LLM_INPUT_PRICE = price("MEMORY_LLM_INPUT_PRICE")  # for a million tokens
MEMORY_LLM_OUTPUT_PRICE = price("MEMORY_LLM_OUTPUT_PRICE")
MEMORY_DIGEST_HOUR: int = hour("MEMORY_DIGEST_HOUR", 9)
MEMORY_DIGEST_WEBHOOK_URL: str = webhook("MEMORY_DIGEST_WEBHOOK_URL")
MEMORY_EMBEDDINGS: bool = env.bool("MEMORY_EMBEDDINGS", default=True)
try:
    chosen_model()
except ValueError as error:
    raise ImproperlyConfigured(str(error)) from None
MEMORY_PUBLIC_URL: str = origin("MEMORY_PUBLIC_URL", last_address(MEMORY_HOME))
MEMORY_REQUESTS_PER_MINUTE: int = whole_number("MEMORY_REQUESTS_PER_MINUTE", 20_000)
MEMORY_METRICS_TOKEN: str = env.str("MEMORY_METRICS_TOKEN", default="")

SECRET_KEY = env.str("SECRET_KEY", default="") or secret_key(MEMORY_HOME)
DEBUG = env.bool("MEMORY_DEBUG", default=False)
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", urlsplit(MEMORY_PUBLIC_URL).hostname]

if MEMORY_PUBLIC_URL.startswith("https://"):
    # A proxy ends TLS, and must set this header on every request.
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_SSL_HOST = urlsplit(MEMORY_PUBLIC_URL).netloc
    SECURE_REDIRECT_EXEMPT = ["^healthz$", "^metrics$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
CSRF_TRUSTED_ORIGINS = [MEMORY_PUBLIC_URL]

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "allauth",
    "allauth.account",
    "allauth.socialaccount",
    "allauth.socialaccount.providers.openid_connect",
    "django_htmx",
    "ninja",
    "template_partials",
    "memory_app.teams",
    "memory_app.capture",
    "memory_app.notes",
    "memory_app.recall",
    "memory_app.pipeline",
    "review",
    "review.grooming",
    "review.insights",
    "review.operations",
    "review.organisation",
    "review.pages",
    "review.routing",
]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "review.pages.repeats.OnceMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "memory_app.api.middleware.json_refusals",
]

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": ["'none'"],
        "script-src": ["'self'"],
        "style-src": ["'self'"],
        "img-src": ["'self'", "data:"],  # the API docs' stylesheet embeds its icons
        "connect-src": ["'self'"],
        "form-action": ["'self'"],
        "base-uri": ["'none'"],
        "frame-ancestors": ["'none'"],
    }
}

ROOT_URLCONF = "memory_app.urls"
DATA_UPLOAD_MAX_MEMORY_SIZE = 10 * 2**20
# Above the upload form's own limit, so that the form can explain it.
DATA_UPLOAD_MAX_NUMBER_FILES = 1000

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": [
                "django.contrib.humanize.templatetags.humanize",
                "django.templatetags.static",
                "review.pages.form_tags",
                "review.pages.tags",
            ],
            "libraries": {
                "accounts": "review.accounts.tags",
                "desk": "review.desk.tags",
                "grooming": "review.grooming.tags",
                "guards": "review.pages.guard_tags",
                "model": "review.sessions.tags",
            },
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "review.pages.navigation.navigation",
                "review.operations.views.health.stall_warning",
            ],
        },
    }
]
FORM_RENDERER = "review.pages.rendering.FormRenderer"

if env.str("DATABASE_URL", default=""):
    DATABASES = {"default": env.db_url("DATABASE_URL")}
else:
    DATABASES = {
        "default": {"ENGINE": "django.db.backends.sqlite3", "NAME": MEMORY_HOME / "memory.sqlite3"}
    }
DATABASES["default"] |= {"CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}
if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    # IMMEDIATE makes writers queue for the lock; by default they fail with "database is locked".
    DATABASES["default"]["OPTIONS"] = {
        "transaction_mode": "IMMEDIATE",
        "timeout": 20,
        # Without secure_delete, erased text stays in the file's free space.
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA secure_delete=ON",
    }
else:
    # This reaches only the statements of `plain_sql`: the ORM's are never prepared.
    DATABASES["default"].setdefault("OPTIONS", {})["prepare_threshold"] = 1
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

if CELERY_BROKER_URL := redis_url("REDIS_URL"):
    # A request that wakes a worker must not wait for a broker that is down.
    CELERY_BROKER_TRANSPORT_OPTIONS: dict[str, object] = {
        "max_retries": 0,
        "socket_connect_timeout": 1,
        "socket_timeout": 2,
        # The sweep redoes lost work, and a worker whose acknowledgement fails never reads again.
        "ack_emulation": False,
    }
else:
    CELERY_BROKER_URL = "filesystem://localhost"
    CELERY_BROKER_TRANSPORT = "memory_app.broker:Transport"
    CELERY_BROKER_TRANSPORT_OPTIONS = {"folder": str(MEMORY_HOME / "broker")}

_LOG_LEVEL = choice("MEMORY_LOG_LEVEL", "warning", "debug", "info", "error").upper()
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "text": {"()": "memory_app.logs.TextFormatter"},
        "json": {"()": "memory_app.logs.JsonFormatter"},
    },
    "handlers": {
        "stderr": {
            "class": "logging.StreamHandler",
            "level": _LOG_LEVEL,  # a variable such as OPENAI_LOG lowers a library's own
            "formatter": choice("MEMORY_LOG_FORMAT", "text", "json"),
        }
    },
    "root": {
        "handlers": ["stderr"],
        "level": _LOG_LEVEL,
    },
    # Drop the handlers that these install, which would bypass redaction.
    "loggers": {
        name: {"handlers": [], "level": "NOTSET", "propagate": True}
        for name in ("django", "uvicorn", "uvicorn.error")
    }
    | {"uvicorn.access": {"handlers": [], "propagate": False}},  # queries hold people's prompts
}

AUTH_USER_MODEL = "teams.User"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]
LOGIN_URL = "login"
LOGIN_REDIRECT_URL = "home"
LOGOUT_REDIRECT_URL = "login"

# django-allauth does OpenID Connect and nothing else: passwords are Django's own.
SOCIALACCOUNT_ONLY = True
SOCIALACCOUNT_ADAPTER = "memory_app.teams.oidc.Adapter"
ACCOUNT_EMAIL_VERIFICATION = "none"
ACCOUNT_UNIQUE_EMAIL = False
SOCIALACCOUNT_PROVIDERS: dict[str, dict[str, list[dict[str, Any]]]] = {
    "openid_connect": {"APPS": []}
}
if issuer := env.str("MEMORY_OIDC_ISSUER", default="").rstrip("/"):
    SOCIALACCOUNT_PROVIDERS["openid_connect"]["APPS"].append(
        {
            "provider_id": "oidc",
            "name": env.str("MEMORY_OIDC_NAME", default="") or "single sign-on",
            "client_id": env.str("MEMORY_OIDC_CLIENT_ID"),
            "secret": env.str("MEMORY_OIDC_CLIENT_SECRET", default=""),
            "settings": {"server_url": issuer, "oauth_pkce_enabled": True},
        }
    )

MEMORY_SENDS_EMAIL: bool = bool(env.str("EMAIL_URL", default=""))
if MEMORY_SENDS_EMAIL:
    vars().update(env.email_url("EMAIL_URL"))
EMAIL_TIMEOUT = 10
DEFAULT_FROM_EMAIL = env.str("MEMORY_EMAIL_FROM", default="") or (
    f"Team Memory <memory@{urlsplit(MEMORY_PUBLIC_URL).hostname}>"
)

TIME_ZONE = time_zone("MEMORY_TIME_ZONE")
USE_I18N = False

STATIC_URL = "/static/"
STATICFILES_DIRS = [ASSETS / "static"]
WHITENOISE_USE_FINDERS = True
