/* BIF and NET: what is read can be written, and reads back the same. */
#include "core/format/network_file.h"
#include "tests/fuzz/fuzz.h"
#include "tests/support/text_sink.h"

static const struct {
    Status (*read)(Task *task, Bytes file, Network *network);
    Status (*write)(Task *task, const Network *network, Sink sink);
} formats[] = {{bif_read, bif_write}, {net_read, net_write}};

static void round_trip(Task *task, const Network *network, size_t format) {
    Text first = {0}, second = {0};
    Network again;
    DEMAND(formats[format].write(task, network, sink_to_text(&first)) == STATUS_OK);
    DEMAND(formats[format].read(task, text_bytes(&first), &again) == STATUS_OK);
    DEMAND(formats[format].write(task, &again, sink_to_text(&second)) == STATUS_OK);
    DEMAND(texts_equal(&first, &second));
}

void fuzz_one(Task *task, Bytes input) {
    for (size_t in = 0; in < COUNT_OF(formats); in++) {
        Network network;
        if (accepted(task, formats[in].read(task, input, &network)))
            for (size_t out = 0; out < COUNT_OF(formats); out++)
                round_trip(task, &network, out);
    }
}
