"""What holds for every route."""


def test_health(api):
    assert api.get("/healthz") == api.get("/readyz") == {"status": "ok"}


def test_unknown_routes_methods_and_parameters_are_named(api):
    api.refused(404, "/v1/nothing", "GET", "/v1/nothing")
    api.refused(405, "takes GET", "POST", "/healthz", "a body")
    api.refused(422, '"limt" is not known', "GET", "/v1/jobs?limt=1")
    api.refused(422, "given twice", "GET", "/v1/jobs?limit=1&limit=2")
    api.refused(422, "from 1 to 1000", "GET", "/v1/jobs?limit=0")
    api.refused(404, 'no job "a/"b"', "GET", "/v1/jobs/a%2F%22b")
    api.refused(400, "NUL", "GET", "/v1/jobs/a%00b")


def test_metrics_count_requests(daemon):
    daemon.api.get("/healthz")
    line = 'pogd_requests_total{method="GET",route="/healthz",status="2xx"} 1\n'
    assert line in daemon.api.get("/metrics")
