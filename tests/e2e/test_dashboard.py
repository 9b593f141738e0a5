"""The dashboard's files. tests/browser has the dashboard itself."""

from xml.etree import ElementTree

from harness.daemon import ROOT

TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}


def test_every_file_is_served_as_it_is_with_its_type_and_the_policy(api):
    web = ROOT / "server/web"
    parts = [file for file in web.rglob("*.*") if file.name != "index.html"]
    assert {file.suffix for file in parts} == set(TYPES)
    for file in parts:
        reply = api.ok("GET", f"/web/{file.relative_to(web)}")
        assert reply.data == file.read_bytes()
        assert reply.headers["Content-Type"].startswith(TYPES[file.suffix])
        assert reply.headers["Content-Security-Policy"].startswith("default-src 'none'")


def test_the_open_routes_reach_no_other_file(api):
    api.refused(404, "no file", "GET", "/examples/clinic.bif")
    api.refused(404, "no file", "GET", "/web/app/absent")
    api.refused(404, "no file", "GET", "/web/%2E%2E%2F%2E%2E/openapi.yaml")


def test_a_large_picture_runs_sideways_so_that_it_keeps_near_a_screens_shape(api):
    def is_wide(leaves):
        star = {"directed": [["hub", f"symptom {i}"] for i in range(leaves)]}
        picture = ElementTree.fromstring(api.post("/v1/graphs/convert?format=svg", {"graph": star}))
        width, height = map(float, picture.attrib["viewBox"].split()[2:])
        return width > height

    assert is_wide(23)
    assert not is_wide(24)
