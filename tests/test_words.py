"""Every template can be found by xgettext, and can be filled in."""

import ast
from collections import defaultdict
from string import Formatter

from helpers import ROOT

TEMPLATES = {"say": 1, "say_counted": 2}
CALLS = [
    (path.name, node)
    for path in (ROOT / "pact_lesson").rglob("*.py")
    for node in ast.walk(ast.parse(path.read_bytes()))
    if isinstance(node, ast.Call) and getattr(node.func, "id", "") in TEMPLATES
]


def test_ids_and_templates_are_literals_and_an_id_has_one_template():
    templates = defaultdict(set)
    for _, call in CALLS:
        id, *texts = map(ast.literal_eval, call.args)
        assert len(texts) == TEMPLATES[call.func.id]
        templates[id].add(tuple(texts))
    assert len(templates) > 100
    assert [id for id, texts in templates.items() if len(texts) > 1] == []


def test_every_value_has_a_named_placeholder():
    for file, call in CALLS:
        fields = Formatter().parse(call.args[-1].value)
        names = {name for _, name, _, _ in fields if name is not None}
        given = {keyword.arg for keyword in call.keywords}
        assert all(name.isidentifier() for name in names), file
        # The other way round needn't hold, since `filled` and the JavaScript add values later.
        assert given - {"count", None} <= names, (file, call.lineno)
