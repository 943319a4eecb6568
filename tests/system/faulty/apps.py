from django.apps import AppConfig


class FaultyConfig(AppConfig):
    name = "tests.system.faulty"

    def ready(self):
        from generation.styles import startup
        from tests.system.faulty import handlers  # noqa: F401

        startup.EXAMPLES = ()  # Training them again on each of these sites would only slow the tests.
