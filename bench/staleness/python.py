"""Reads [[path, source], ...] as JSON and prints their definitions, in the shape that definitions.js gives."""

import ast
import builtins
import io
import json
import sys

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
BUILT_IN = {name for scope in (builtins, bytes, dict, io.StringIO, list, set, str) for name in dir(scope)}
ACCESSORS = {"property", "cached_property", "setter", "deleter"}


def last_name(node):
    return getattr(node, "id", None) or getattr(node, "attr", None)


def names_in(root):
    nodes = [node for statement in root.body for node in ast.walk(statement)]
    calls = {last_name(node.func) for node in nodes if isinstance(node, ast.Call)}
    mentions = {last_name(node) for node in nodes}
    return {"calls": sorted(calls - BUILT_IN - {None}), "mentions": sorted(mentions - {None})}


def parameters(args):
    names = [arg.arg for arg in args.posonlyargs + args.args]
    names += ["*" + args.vararg.arg] if args.vararg else []
    names += [arg.arg for arg in args.kwonlyargs]
    names += ["**" + args.kwarg.arg] if args.kwarg else []
    return names[1:] if names[:1] in (["self"], ["cls"]) else names


def describe_value(node, source):
    try:
        value = ast.literal_eval(node)
    except (ValueError, TypeError):
        return {"type": "other"}
    if value in (None, [], (), {}, set()):
        return {"type": "other"}
    spelling = sorted(map(repr, value)) if isinstance(value, set) else value
    return {"type": "constant", "value": repr(spelling), "text": ast.get_source_segment(source, node)}


def definitions(parent, source, owner="", local=False):
    for node in ast.iter_child_nodes(parent):
        if isinstance(node, ast.ClassDef):
            yield owner, node.name, {"type": "class", "mentions": names_in(node)["mentions"]}
            yield from definitions(node, source, node.name)
        elif isinstance(node, FUNCTIONS):
            decorators = set(map(last_name, node.decorator_list))
            if decorators & ACCESSORS:
                yield owner, node.name, {"type": "other"}
            elif "overload" not in decorators:
                yield owner, node.name, {"type": "function", "params": parameters(node.args), **names_in(node)}
            yield from definitions(node, source, local=True)
        elif isinstance(node, (ast.Assign, ast.AnnAssign)):
            for target in getattr(node, "targets", None) or [node.target]:
                if isinstance(target, ast.Name) and not local:
                    yield owner, target.id, describe_value(node.value, source)
        else:
            yield from definitions(node, source, owner, local)


found = [
    {"file": path, "owner": owner, "name": name, **details}
    for path, source in json.load(sys.stdin.buffer)
    for owner, name, details in definitions(ast.parse(source), source)
]
json.dump(found, sys.stdout)
