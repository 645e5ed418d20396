import gc
import signal
import sys
from functools import partialmethod
from tempfile import TemporaryDirectory

import pytest
from jupyter_client import KernelManager


@pytest.fixture
def recwarn(recwarn):
    """Without the warnings of garbage that an earlier test has left."""
    gc.collect()
    recwarn.clear()
    return recwarn


def pytest_collectstart(collector):
    # A picture's HTML form is the picture again. Its alt text is compared as text/plain.
    if collector.path.suffix == ".ipynb" and hasattr(collector, "skip_compare"):
        collector.skip_compare += ("text/html",)


# Jupyter picks a kernel's ports before the kernel binds them, and a test in another process may
# take one meanwhile. Sockets in a folder of this process's own can't be taken.
if sys.platform != "win32":
    SOCKETS = TemporaryDirectory()
    KernelManager.__init__ = partialmethod(
        KernelManager.__init__, transport="ipc", ip=f"{SOCKETS.name}/kernel"
    )

# A shell starts its background jobs with Ctrl-C ignored, and the tests of Stop would never end.
signal.signal(signal.SIGINT, signal.default_int_handler)
