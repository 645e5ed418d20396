"""What a file of results says about each item, and the results that it holds."""

import json
import logging
from collections.abc import AsyncIterable, Iterable, Iterator
from enum import IntEnum
from typing import Any, overload

from ._results_file import FilePath, Line, Record, read
from ._values import from_json, key_of, to_json
from .arguments import T
from .errors import BadItem

log = logging.getLogger(__package__)


class State(IntEnum):
    """If an item has several lines, the highest of these counts."""

    NEW = 0
    FAILED = 1
    UNSAVED = 2  # the call succeeded, but only the `repr` of its result could be kept
    DONE = 3
    MET = 4  # this run has come to the item already


def state_of(record: Record) -> State:
    if record.get("unsaved", False) is not False:
        return State.UNSAVED
    return State.DONE if "result" in record else State.FAILED


def form_and_key(item: object) -> tuple[Any, bytes]:
    try:
        return (form := to_json(item)), key_of(form)
    except (TypeError, ValueError, RecursionError) as error:
        raise BadItem(
            f"An item was refused before its call: {error}. An item must hold all the data that "
            "its result depends on, and no more. Pass a client or a connection to the function "
            "in another way, such as with functools.partial."
        ) from None


class Ledger:
    """Knows each item of a file by its key."""

    def __init__(self, records: Iterable[Record]) -> None:
        self._states: dict[bytes, State] = {}
        self.unsaved: dict[bytes, Record] = {}
        self._originals: dict[bytes, bytes] = {}  # of the items that their function changed
        for record in records:
            key, state = key_of(record["item"]), state_of(record)
            if state >= self._states.get(key, State.NEW):
                self._states[key] = state
                self.note_if_unsaved(key, record)
            if "became" in record:
                self._originals[key_of(record["became"])] = key

    def note_if_unsaved(self, key: bytes, record: Record) -> None:
        if (state := state_of(record)) is State.UNSAVED:
            self.unsaved[key] = record
        elif state is State.DONE:
            self.unsaved.pop(key, None)

    def accept_the_unsaved(self) -> Iterator[Record]:
        """Yield a line for each that makes its `repr` its result."""
        for key, record in list(self.unsaved.items()):
            accepted = {"item": record["item"], "result": record["unsaved"], **record}
            del accepted["unsaved"]
            yield accepted
            self._states[key] = State.DONE
            del self.unsaved[key]

    def meet(self, key: bytes) -> tuple[bytes, State]:
        """The key under which the file has this item, and its state. Next time, that is MET."""
        state, self._states[key] = self._states.get(key, State.NEW), State.MET
        # An item that its function changed, by `row["sent"] = True` say, is still that item. But
        # if this run has met it unchanged, then this is another item that happens to be equal.
        original = self._originals.get(key) if state <= State.FAILED else None
        if original and self._states[original] is not State.MET:
            key, state, self._states[original] = original, self._states[original], State.MET
        return key, state


@overload
def saved(path: FilePath) -> Iterator[tuple[Any, Any]]: ...
@overload
def saved(path: FilePath, items: Iterable[T]) -> Iterator[tuple[T, Any]]: ...
def saved(path: FilePath, items: Iterable[Any] | None = None) -> Iterator[tuple[Any, Any]]:
    """`(item, result)` for each item that is done, in the order in which they finished.

    With `items`, only for those, in their order.
    """
    if items is None:
        for line in _results(path):
            yield from_json(line.record["item"]), from_json(line.record["result"])
        return
    check_items(items)
    # Only the place of each result is kept in memory, since the results may be large.
    starts: dict[bytes, int] = {}
    with open(path, "rb") as file:
        for line in _results(path):
            starts[key_of(line.record["item"])] = start = line.end - len(line.text)
            if "became" in line.record:
                starts.setdefault(key_of(line.record["became"]), start)
        for item in items:
            if (found := starts.get(form_and_key(item)[1])) is not None:
                file.seek(found)
                yield item, from_json(json.loads(file.readline().rstrip(b"\0"))["result"])


def _results(path: FilePath) -> Iterator[Line]:
    """Format version 1 put a `repr` in place of a result. That stands until it is done again."""
    still_unsaved = None
    for line in _outcomes(path):
        if "result" not in line.record:
            continue
        if state_of(line.record) is State.UNSAVED:
            if still_unsaved is None:
                still_unsaved = Ledger(each.record for each in _outcomes(path)).unsaved
                if count := len(still_unsaved):
                    log.warning("Of %d items, %s has only the repr of the result.", count, path)
            if key_of(line.record["item"]) not in still_unsaved:
                continue
        yield line


def _outcomes(path: FilePath) -> Iterator[Line]:
    with open(path, "rb") as file:
        yield from (line for line in read(file, path) if "item" in line.record)


def check_items(items: object) -> None:
    """Going through a string, or through a table's column names, is never what was meant."""
    if isinstance(items, str | bytes) or not isinstance(items, Iterable | AsyncIterable):
        raise TypeError(f"items must be a list, a generator or the like, not {items!r}")
    if hasattr(items, "columns"):
        raise TypeError('items is a table. Give its rows, as in table.to_dict("records").')
