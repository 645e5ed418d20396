"""The library may be installed twice: as `pact_control`, and inside `pact_lesson`."""

import importlib
import shutil
import sys

import pytest
from helpers import ROOT, flaky, virtual

import pact_lesson


@pytest.fixture(params=[1, -1])
def copies(request, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "pact_lesson/control", tmp_path / "pact_control")
    monkeypatch.syspath_prepend(tmp_path)
    yield [pact_lesson, importlib.import_module("pact_control")][:: request.param]
    for name in [name for name in sys.modules if name.startswith("pact_control")]:
        del sys.modules[name]


@virtual
async def test_mixing_them_in_one_job_is_named_before_any_call(copies):
    (one, other), starts = copies, []

    async def with_a_slot():
        async with other.Rate(9).slot():
            await flaky(starts)()

    for task, options in [
        (flaky(starts), {"rate": other.Rate(9)}),
        (flaky(starts), {"retry": other.Retry(KeyError)}),
        (with_a_slot, {}),
    ]:
        with pytest.raises(TypeError, match="from pact_lesson and from pact_control"):
            await one.pool([task], 1, **options)
    assert starts == []


@virtual
async def test_each_works_by_itself_beside_the_other(copies):
    for each in [*copies, *copies]:
        assert await each.with_limits(flaky([]), rate=each.Rate(9)) == "ok"
