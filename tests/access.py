"""
The words in which each feature's `tests/<feature>/routes.py` says who may use its routes and sockets.

That module has `ROUTES`, and may have `SOCKETS` and `add_things(things, alice)`, which makes rows of Alice's and notes
their ids on `things`. `tests/core/test_access.py` tries them all.
"""

from typing import NamedTuple

EVERYONE = {"owner", "stranger", "visitor"}
MEMBERS = {"owner", "stranger"}
OWNER = {"owner"}
NOBODY = set()


def usable(state):
    return EVERYONE if state in ("link, held", "public") else OWNER


def usable_by_members(state):
    return usable(state) & MEMBERS


class Route(NamedTuple):
    """
    `allowed` is a set of people, or a function from the state of Alice's style to one. Braces take her rows' ids.

    `body` is what a page would post: a form as a dict or a function from `things` to one, or JSON as a string.
    """

    name: str
    allowed: object
    args: tuple = ()
    query: str = ""
    body: object = None


def routes(allowed, args, *names):
    return [Route(name, allowed, args) for name in names]
