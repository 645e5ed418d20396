"""Every template can be collected for the translators, and can be filled in."""

import ast
from collections import defaultdict
from string import Formatter

from helpers import ROOT

TEMPLATES = {"say": 1, "say_counted": 2}
CALLS = [
    (path, node)
    for path in (ROOT / "pact_lesson").rglob("*.py")
    for node in ast.walk(ast.parse(path.read_bytes()))
    if isinstance(node, ast.Call) and getattr(node.func, "id", "") in TEMPLATES
]


def test_templates_are_literals_and_a_findings_id_has_one_template():
    templates = defaultdict(set)
    for path, call in CALLS:
        texts = tuple(map(ast.literal_eval, call.args))
        assert 1 <= len(texts) <= TEMPLATES[call.func.id]
        for keyword in call.keywords:
            if keyword.arg == "id" and "exercises" in path.parts:
                templates[ast.literal_eval(keyword.value)].add(texts)
    assert len(templates) > 100
    assert [id for id, texts in templates.items() if len(texts) > 1] == []


def test_every_value_has_a_named_placeholder():
    for path, call in CALLS:
        fields = Formatter().parse(call.args[-1].value)
        names = {name for _, name, _, _ in fields if name is not None}
        given = {keyword.arg for keyword in call.keywords}
        assert all(name.isidentifier() for name in names), path
        # The other way round needn't hold, since `filled` and the JavaScript add values later.
        assert given - {"count", "id", None} <= names, (path, call.lineno)
