"""Runs as a browser's kernel starts, to make Pyodide behave as the lessons say that Python does."""

import asyncio
import inspect
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from importlib import import_module
from types import ModuleType
from typing import Any, NoReturn

from IPython.core.getipython import get_ipython
from IPython.display import display

MOST_OUTPUT = 200_000  # letters, for each run of a cell
COST_OF_A_WRITE, COST_OF_A_DISPLAY = 50, 1000  # in letters too
# Pyodide corrupts its text once its memory passes 2 GB. If growing fails, Python gets MemoryError.
CAP_THE_MEMORY = """{
  const { grow } = WebAssembly.Memory.prototype;
  WebAssembly.Memory.prototype.grow = function (pages) {
    if (this.buffer.byteLength + pages * 2 ** 16 > 1.5e9) throw new RangeError("out of memory");
    return grow.call(this, pages);
  };
}"""
NEED_SOCKETS = ("aiobotocore", "aiohttp")


def prepare() -> None:
    # Pyodide's time.sleep lets other tasks run, which would hide the mistake shown in notebook 00.
    time.sleep = inspect.unwrap(time.sleep)
    # Pyodide's asyncio.run works in a cell, but desktop Jupyter's needs nest_asyncio2.apply().
    # That library can't run here, so use the standard run until a fake apply() is called.
    nested, asyncio.run = asyncio.run, asyncio.runners.run
    _stand_in("nest_asyncio2", apply=lambda: setattr(asyncio, "run", nested))
    # pyrate-limiter imports this for a bucket that the lessons don't use.
    _stand_in("multiprocessing.synchronize", RLock=object)
    asyncio.to_thread = _with_a_note(asyncio.to_thread)
    sys.meta_path.insert(0, _NoSockets())
    subprocess.Popen.__init__ = _no_processes  # type: ignore[method-assign]
    with suppress(ImportError, AttributeError):  # it patches a class that the kernel may rename
        _cap_the_output()
    _survive_a_full_memory()
    import_module("pyodide.code").run_js(CAP_THE_MEMORY)
    import_module("pact_lesson.site.through_the_page").install()


def _words() -> Any:
    return import_module("pact_lesson.site.page_words")  # which must not load before `prepare`


def _cap_the_output() -> None:
    """Each write is a message to the page, and an endless flood of them freezes the tab."""
    stream: Any = import_module("pyodide_kernel.display").LiteStream
    shell: Any = get_ipython()
    write, publish, left = stream.write, shell.display_pub.publish, MOST_OUTPUT

    def capped(self: object, text: str) -> None:
        nonlocal left
        if left > 0:
            write(self, text[:left])
            left -= len(text) + COST_OF_A_WRITE
            if left <= 0:
                write(self, f"\n{_words().CAPPED}\n")

    def capped_display(*args: Any, **options: Any) -> None:
        nonlocal left
        if left > 0:
            publish(*args, **options)
            left -= COST_OF_A_DISPLAY
            if left <= 0:
                write(sys.stdout, f"\n{_words().CAPPED}\n")

    def renew(_: object) -> None:
        nonlocal left
        left = MOST_OUTPUT

    stream.write = capped
    shell.display_pub.publish = capped_display
    shell.events.register("pre_run_cell", renew)


def _survive_a_full_memory() -> None:
    """With no memory left, IPython can't even make a traceback, and blames itself."""
    shell: Any = get_ipython()
    reserve = [bytearray(20_000_000)]

    def advise(*_: object, **__: object) -> list[str]:
        reserve.clear()
        print(f"MemoryError: {_words().FULL}", file=sys.stderr)
        return []

    shell.set_custom_exc((MemoryError,), advise)


def _no_processes(*_: object, **__: object) -> NoReturn:
    raise NotInABrowser(_words().NO_SOCKETS)


def _stand_in(name: str, **contents: object) -> None:
    sys.modules[name] = ModuleType(name)
    vars(sys.modules[name]).update(contents)


def _with_a_note(to_thread: Callable[..., Any]) -> Callable[..., Any]:
    is_first = True

    @wraps(to_thread)
    async def noted(*args: object, **kwargs: object) -> object:
        nonlocal is_first
        if is_first:
            display({"text/markdown": f"*{_words().NO_THREADS}*"}, raw=True)
        is_first = False
        return await to_thread(*args, **kwargs)

    return noted


class NotInABrowser(ImportError):
    def _render_traceback_(self) -> list[str]:
        """IPython shows this in place of a traceback."""
        return [str(self)]


class _NoSockets:
    def find_spec(self, name: str, *_: object) -> None:
        if name in NEED_SOCKETS:
            raise NotInABrowser(_words().NO_SOCKETS)
