from django.apps import AppConfig


class FaultyConfig(AppConfig):
    name = "tests.system.faulty"

    def ready(self):
        from tests.system.faulty import handlers  # noqa: F401
