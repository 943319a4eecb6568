"""The real site, plus a kind of job that misbehaves to order."""

from chordsite.settings import *  # noqa: F403
from chordsite.settings import INSTALLED_APPS

INSTALLED_APPS.append("tests.system.faulty")
ROOT_URLCONF = "tests.system.faulty.urls"
