from contextlib import ExitStack

import pytest

from harness.contract import check_reply
from harness.daemon import Daemon


@pytest.fixture(scope="module")
def api():
    """A client of a daemon that a file's tests share."""
    with Daemon(check=check_reply) as shared:
        yield shared.api


@pytest.fixture
def start():
    """Starts daemons with the given flags, and stops them after the test."""
    with ExitStack() as stack:
        yield lambda *flags, **more: stack.enter_context(Daemon(*flags, check=check_reply, **more))


@pytest.fixture
def daemon(start):
    return start()
