/* Whole requests, through the routes to a real database: "METHOD PATH?QUERY", a line end, and a
 * body. The ids d, c, s and n exist. A reply that claims to be JSON must parse. */
#include <sodium.h>
#include <unistd.h>

#include "core/base/clock.h"
#include "server/api/frame.h"
#include "tests/fuzz/fuzz.h"

enum {
    REQUESTS_ON_ONE_DATABASE = 100
};

static const char *const setup[] = {
    "POST /v1/datasets?id=d&key=K\nK,A,B,C\n1,y,y,1\n2,n,n,2\n3,y,,3\n4,n,y,1\n5,y,y,2\n",
    "POST /v1/candidate-sets?id=c\n{\"pog\": {\"undirected\": [[\"A\",\"B\"], [\"B\",\"C\"]]}}",
    "POST /v1/sessions?id=s\n{\"dataset\": \"d\", \"candidate_set\": \"c\"}",
    "POST /v1/networks?id=n\n{\"dataset\": \"d\", \"graph\": \"[A][B|A][C|B]\"}",
};

static struct {
    Service *service;
    Api *api;
    char path[32];
    unsigned requests;
} server;

static Status split_request(Task *task, Bytes input, Request *request, Bytes *body) {
    const char *end = memchr(input.data, '\n', input.size);
    size_t length = end ? (size_t)(end + 1 - input.data) : input.size;
    *body = (Bytes){input.data + length, input.size - length};
    Text line = {0};
    TRY(text_append(task, &line, (Bytes){input.data, length - (end != NULL)}));
    char *rest = line.items;
    *request = (Request){.method = strsep(&rest, " ")};
    request->path = rest ? strsep(&rest, "?") : "";
    for (char *value; (value = strsep(&rest, "&"));) {
        const char *name = strsep(&value, "=");
        PUSH(task, &request->parameters, (Field){name, value ? value : ""});
    }
    return STATUS_OK;
}

static Status run_call(Task *task, Frame *frame, const Match *match) {
    Call *call = &frame->call;
    TRY(call_read_address(call, match));
    TRY(frame_run(frame));
    if (call->content_type && strcmp(call->content_type, JSON_TYPE) == 0)
        DEMAND(json_loadb(call->output.items, call->output.count, 0, NULL));
    return STATUS_OK;
}

static Status serve(Task *task, Bytes input, double seconds) {
    Request request;
    Bytes body;
    Match match;
    TRY(split_request(task, input, &request, &body));
    TRY(routes_match(task, &request, &match));
    if (match.route->lane == LANE_LOOP) /* these look at the connection */
        return STATUS_OK;
    Frame frame;
    frame_open(&frame, server.api, match.route, &request);
    frame.task.error = task->error;
    frame.task.team = server.service->team;
    frame.task.control = &(Control){.deadline = clock_seconds() + seconds};
    frame.call.bytes = body;
    Status status = run_call(task, &frame, &match);
    frame_close(&frame);
    return status;
}

static void stop_server(void) {
    if (!server.service)
        return;
    service_stop(server.service);
    api_free(server.api);
    service_free(server.service);
    unlink(server.path);
}

static void start_server(Task *task) {
    static const Access anyone;
    strncpy(server.path, "/dev/shm/pogd-fuzz-XXXXXX", sizeof server.path);
    DEMAND(close(mkstemp(server.path)) == 0);
    DEMAND(service_new(task, server.path, 1, &server.service) == STATUS_OK);
    DEMAND(api_new(task, server.service, &anyone, &server.api) == STATUS_OK);
    for (size_t i = 0; i < COUNT_OF(setup); i++)
        DEMAND(serve(task, bytes_of(setup[i]), 60) == STATUS_OK);
}

void fuzz_one(Task *task, Bytes input) {
    if (server.requests == 0) {
        json_use_scopes();
        DEMAND(sodium_init() >= 0 && atexit(stop_server) == 0);
    }
    if (server.requests++ % REQUESTS_ON_ONE_DATABASE == 0) {
        stop_server();
        start_server(task);
    }
    accepted(task, serve(task, input, 0.2));
}
