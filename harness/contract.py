"""Checks replies against openapi.yaml and its JSON Schemas."""

import json
import re
from functools import cache
from typing import Any

import yaml
from jsonschema import Draft202012Validator

from harness.client import Reply
from harness.daemon import ROOT


@cache
def document(name: str) -> Any:
    text = (ROOT / name).read_text()
    if name.endswith(".json"):
        return json.loads(text)
    return yaml.load(text, yaml.CSafeLoader)


def inline(node: Any, file: str) -> Any:
    """A copy with each reference replaced by its target."""
    if isinstance(node, list):
        return [inline(item, file) for item in node]
    if not isinstance(node, dict):
        return node
    rest = {key: inline(value, file) for key, value in node.items() if key != "$ref"}
    if "$ref" not in node:
        return rest
    name, pointer = node["$ref"].split("#")
    file = f"schema/{name.removeprefix('schema/')}" if name else file
    target = document(file)
    for key in pointer.split("/")[1:]:
        target = target[key]
    rest.pop("description", None)
    return {**rest, "allOf": [inline(target, file)]} if rest else inline(target, file)


@cache
def operation(method: str, template: str) -> Any:
    return inline(document("openapi.yaml")["paths"][template][method], "openapi.yaml")


def find_operation(method: str, path: str) -> Any:
    for template, item in document("openapi.yaml")["paths"].items():
        if method in item and re.fullmatch(re.sub(r"{.*?}", "[^/]+", template), path.split("?")[0]):
            return operation(method, template)
    raise AssertionError(f"{method} {path} is not in openapi.yaml")


def check_reply(method: str, path: str, reply: Reply) -> None:
    method = method.lower()
    if method in ("head", "options"):
        return
    if reply.status >= 400:
        response = inline({"$ref": "#/components/responses/Problem"}, "openapi.yaml")
    else:
        response = find_operation(method, path)["responses"][str(reply.status)]
    if "content" not in response:
        assert not reply.data
    elif "*/*" not in response["content"]:
        kind = reply.headers.get_content_type()
        schema = response["content"][kind].get("schema", {})
        if kind.endswith("json"):
            Draft202012Validator(schema).validate(reply.body)
