"""Small changes to a function's syntax tree, of the kinds that people make by accident."""

import ast
import copy
import difflib

COMPARISONS = {
    ast.Gt: (ast.GtE, ast.Lt),
    ast.GtE: (ast.Gt, ast.LtE, ast.Eq),
    ast.Lt: (ast.LtE, ast.Gt),
    ast.Eq: (ast.NotEq, ast.Is),
}
OPERATORS = {
    ast.Add: (ast.Sub,),
    ast.Sub: (ast.Add,),
    ast.Mult: (ast.Add, ast.Div),
    ast.Div: (ast.FloorDiv, ast.Mult),
    ast.Pow: (ast.Mult,),
}
NAMES = {
    "Exception": ("BaseException", "ValueError"),
    "QuotaExceeded": ("Exception", "TimeoutError"),
    "TimeoutError": ("Exception", "QuotaExceeded"),
    "ExceptionGroup": ("ValueError",),
    "min": ("max",),
    "max": ("min",),
    "low": ("high",),
    "high": ("low",),
}
AMOUNTS = {
    "concurrency", "size", "calls", "attempts", "max_failures", "position", "failures", "start",
    "gap", "interval", "period", "backoff", "seconds", "precision", "rows", "retry_after",
}  # fmt: skip
BLOCKS = (ast.For, ast.AsyncFor, ast.While, ast.If, ast.Try, ast.AsyncWith)


def mutants(source):
    """Each changed source that compiles, by a description of the change."""
    tree = ast.parse(source)
    original, found = ast.unparse(tree), {}
    for owner in ast.walk(tree):
        for field, value in ast.iter_fields(owner):
            for changed in _other_values(value):
                setattr(owner, field, changed)
                text = ast.unparse(ast.fix_missing_locations(copy.deepcopy(tree)))
                setattr(owner, field, value)
                if text != original and _compiles(text):
                    found.setdefault(text, _describe(original, text))
    return [(description, text) for text, description in found.items()]


def _other_values(value):
    if isinstance(value, ast.AST):
        yield from _other_nodes(value)
    elif isinstance(value, list):
        for at, node in enumerate(value):
            before, after = value[:at], value[at + 1 :]
            for other in _other_nodes(node):
                yield [*before, other, *after]
            if isinstance(node, ast.keyword | ast.withitem):
                yield before + after
            if isinstance(node, ast.stmt):
                yield from _other_blocks(before, node, after)


def _other_nodes(node):
    match node:
        case ast.Await(value) | ast.Starred(value):
            yield value
        case ast.Constant(bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(int(value)):
            yield from (ast.Constant(value + 1), ast.Constant(value - 1))
        case ast.Name(name, ast.Load()) | ast.Attribute(_, name, ast.Load()) if name in AMOUNTS:
            for operator in (ast.Add(), ast.Sub()):
                yield ast.BinOp(node, operator, ast.Constant(1))
        case ast.Name(name, ast.Load()):
            yield from (ast.Name(other, ast.Load()) for other in NAMES.get(name, ()))
        case ast.Attribute(_, "release"):
            yield ast.Call(node, [], [])
        case ast.Call(function, [], []):
            yield function
        case ast.Call(ast.Name("partial"), [function, *arguments]):
            yield ast.Call(function, arguments, [])
        case ast.BinOp(left, _, right) | ast.BoolOp(_, [left, right]):
            yield from (left, right)
        case ast.List([first, second]):
            yield ast.List([second, first], ast.Load())
        case ast.Return(value) if value:
            yield ast.Expr(value)
        case ast.AugAssign(target, _, value):
            yield ast.Assign([target], value)
        case ast.If(test, body, orelse):
            yield ast.If(ast.UnaryOp(ast.Not(), test), body, orelse)
        case ast.AsyncFunctionDef() | ast.AsyncFor() | ast.AsyncWith():
            yield getattr(ast, type(node).__name__.removeprefix("Async"))(**vars(node))
        case ast.Break():
            yield ast.Continue()
        case _:
            yield from (other() for other in (COMPARISONS | OPERATORS).get(type(node), ()))


def _other_blocks(before, line, after):
    if not isinstance(line, ast.AsyncFunctionDef):
        yield (before + after) or [ast.Pass()]
    if after:
        yield [*before, after[0], line, *after[1:]]
    if not isinstance(line, BLOCKS):
        return

    def holding(body):
        return type(line)(**{**vars(line), "body": body})

    yield [*before, *line.body, *getattr(line, "finalbody", ()), *after]
    if len(line.body) > 1:
        yield [*before, line.body[0], holding(line.body[1:]), *after]
        yield [*before, holding(line.body[:-1]), line.body[-1], *after]
    if before:
        yield [*before[:-1], holding([before[-1], *line.body]), *after]
    if after:
        yield [*before, holding([*line.body, after[0]]), *after[1:]]


def _compiles(text):
    try:
        compile(text, "mutant", "exec")
    except SyntaxError:
        return False
    return True


def _describe(original, text):
    """The first line that differs, as it now reads."""
    pairs = zip(original.splitlines(), [*text.splitlines(), "(the end)"], strict=False)
    return next((new.strip() for old, new in pairs if old != new), "(a longer end)")


def renamed(source):
    """The same code, with a meaningless accented name for each variable and inner function."""
    tree, names = ast.parse(source), []
    for function in tree.body:
        for node in ast.walk(function):
            match node:
                case (
                    ast.arg(name) | ast.Name(name, ast.Store()) | ast.ExceptHandler(name=str(name))
                ):
                    names.append(name)
                case ast.AsyncFunctionDef(name) | ast.FunctionDef(name) if node is not function:
                    names.append(name)
    new = {name: f"año{number}" for number, name in enumerate(dict.fromkeys(names))}
    for node in ast.walk(tree):
        if isinstance(node, ast.Nonlocal):
            node.names = [new.get(name, name) for name in node.names]
        elif not isinstance(node, ast.keyword) and node not in tree.body:
            for field in ("id", "arg", "name"):
                if getattr(node, field, None) in new:
                    setattr(node, field, new[getattr(node, field)])
    return ast.unparse(tree)


def changed_lines(source, mutant):
    """The numbers of the mutant's lines that differ. Of a deleted line, those of its neighbours."""
    original = ast.unparse(ast.parse(source)).splitlines()
    changes = difflib.SequenceMatcher(None, original, mutant.splitlines()).get_opcodes()
    return {
        line
        for kind, _, _, start, end in changes
        for line in (range(start + 1, end + 1) or (start, start + 1))
        if kind != "equal"
    }
