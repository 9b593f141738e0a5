"""The daemon has the routes and query parameters of openapi.yaml, and no others."""

import re

import pytest

from harness.contract import document, inline
from harness.daemon import ROOT

METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE")
PATHS = document("openapi.yaml")["paths"]
OPERATIONS = [
    (method, path) for path, item in PATHS.items() for method in METHODS if method.lower() in item
]


def parameters(method, path, place):
    listed = PATHS[path].get("parameters", []) + PATHS[path][method.lower()].get("parameters", [])
    return {each["name"] for each in inline(listed, "openapi.yaml") if each["in"] == place}


def address(path):
    return re.sub(r"{.*?}", "1", path)


def test_the_route_tables_are_the_documents_operations():
    # No request lists the daemon's routes, so this reads them where they are written.
    source = "".join(file.read_text() for file in ROOT.glob("server/**/*.c"))
    routes = re.findall(r'\{\s*(?:\.method = )?"([A-Z]+)",\s*(?:\.path = )?"(/[^"]*)"', source)
    assert sorted(routes) == sorted(OPERATIONS)


def test_each_path_allows_the_documents_methods(api):
    for path in PATHS:
        reply = api.send("TRACE", address(path))
        assert reply.status == 405, path
        allowed = set(reply.headers["Allow"].split(", ")) & set(METHODS)
        assert allowed == {method for method, other in OPERATIONS if other == path}, path


@pytest.mark.parametrize(("method", "path"), OPERATIONS)
def test_an_operation_takes_the_documents_query_parameters(api, method, path):
    detail = api.refused(422, "This route takes:", method, f"{address(path)}?misspelt=1")
    taken = set(detail.split("takes:")[1].rstrip(".").split()) - {"none"}
    creates = "id" in taken
    assert taken == parameters(method, path, "query")

    responses = PATHS[path][method.lower()]["responses"]
    assert responses["default"] == {"$ref": "#/components/responses/Problem"}
    can_be_a_job = "time_limit" in taken
    assert ("Prefer" in parameters(method, path, "header")) == can_be_a_job
    assert ("202" in responses) == can_be_a_job
    assert ("201" in responses) == creates


def test_the_daemon_serves_the_document_and_its_schemas(api):
    for file in [ROOT / "openapi.yaml", *ROOT.glob("schema/*.json")]:
        assert api.ok("GET", f"/{file.relative_to(ROOT)}").data == file.read_bytes(), file.name
