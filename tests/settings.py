"""The site's own settings, on a throwaway data folder whatever the environment says."""

import atexit
import os
import shutil
import tempfile

from chordsite import data_folder

for name in [name for name in os.environ if name.startswith("CHORDSITE_")] + ["DATABASE_URL", "REDIS_URL", "EMAIL_URL"]:
    os.environ.pop(name, None)
os.environ["CHORDSITE_DATA"] = tempfile.mkdtemp(prefix="chordsite-tests-")
atexit.register(shutil.rmtree, os.environ["CHORDSITE_DATA"], ignore_errors=True)
data_folder.prepare()

from chordsite.settings import *  # noqa: E402, F403
from chordsite.settings import DATA_DIR, DATABASES, SITE_ORIGINS  # noqa: E402

# A file, unlike SQLite's shared memory, lets a socket's thread wait for the test's own writes.
DATABASES["default"]["TEST"] = {"NAME": DATA_DIR / "test.sqlite3"}
DATABASES["default"]["OPTIONS"]["init_command"] += "; PRAGMA synchronous=OFF"
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
SITE_ORIGINS.append("http://testserver")
WHITENOISE_USE_FINDERS = WHITENOISE_AUTOREFRESH = True
