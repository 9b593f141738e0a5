#include "core/format/charset.h"

#include <errno.h>
#include <strings.h>
#include <unistr.h>

enum {
    OUTPUT_SIZE = 64 << 10,
    LONGEST_CHARACTER = 4,
};

/* The first bytes outside ASCII settle it. The piece may end inside a character. */
static Status check_not_utf8(Task *task, Transcoder *transcoder, Bytes piece) {
    const uint8_t *at = (const uint8_t *)piece.data, *end = at + piece.size;
    while (at < end && *at < 0x80)
        at++;
    if (at == end)
        return STATUS_OK;
    transcoder->refuses_utf8 = false;
    const uint8_t *fault = u8_check(at, (size_t)(end - at));
    if (fault && (fault == at || end - fault >= LONGEST_CHARACTER))
        return STATUS_OK;
    return FAIL(
        task, INVALID,
        "The dataset or the Content-Type has charset=%s, but this text looks like UTF-8. Say "
        "which it is, with ?charset=utf-8 or ?charset=%s.",
        transcoder->charset, transcoder->charset);
}

static Status refuse(Task *task, const Transcoder *transcoder) {
    return FAIL(task, INVALID, "Line %zu: The text is not valid %s. Check ?charset=.",
                transcoder->line, transcoder->charset);
}

static Status read_more(Task *task, Transcoder *transcoder, bool *ended) {
    Text *input = &transcoder->input;
    Bytes piece;
    TRY(transcoder->source.read(task, transcoder->source.context, &piece));
    input->count -= transcoder->at;
    memmove(input->items, input->items + transcoder->at, input->count);
    transcoder->at = 0;
    *ended = piece.size == 0;
    if (*ended && input->count)
        return refuse(task, transcoder);
    if (transcoder->refuses_utf8)
        TRY(check_not_utf8(task, transcoder, piece));
    return text_append(task, input, piece);
}

static Status convert(Task *task, Transcoder *transcoder, bool ended, Bytes *piece) {
    char *in = transcoder->input.items + transcoder->at, *out = transcoder->output;
    size_t left = transcoder->input.count - transcoder->at, room = OUTPUT_SIZE;
    bool invalid =
        iconv(transcoder->converter, ended ? NULL : &in, &left, &out, &room) == (size_t)-1 &&
        errno == EILSEQ;
    transcoder->at = transcoder->input.count - left;
    *piece = (Bytes){transcoder->output, OUTPUT_SIZE - room};
    for (size_t at = 0; at < piece->size; at++)
        transcoder->line += piece->data[at] == '\n';
    return invalid ? refuse(task, transcoder) : STATUS_OK;
}

static Status read_converted(Task *task, void *context, Bytes *piece) {
    for (bool ended = false;;) {
        TRY(convert(task, context, ended, piece));
        if (piece->size || ended)
            return STATUS_OK;
        TRY(read_more(task, context, &ended));
    }
}

static bool is_utf8(const char *charset) {
    return strcasecmp(charset, "utf-8") == 0 || strcasecmp(charset, "utf8") == 0;
}

/* NULL for an unknown name. To iconv an empty one is the locale's, and a slash starts options. */
static iconv_t converter_open(const char *charset) {
    iconv_t converter = *charset && !strchr(charset, '/') ? iconv_open("UTF-8", charset) : NULL;
    return (intptr_t)converter == -1 ? NULL : converter;
}

bool charset_is_known(const char *charset) {
    if (is_utf8(charset))
        return true;
    SCOPED_TRANSCODER trial = {.converter = converter_open(charset)};
    return trial.converter != NULL;
}

Status transcoder_open(Task *task, Transcoder *transcoder, const char *charset, bool inherited,
                       Source source, Source *text) {
    *transcoder = (Transcoder){source, charset, .line = 1, .refuses_utf8 = inherited};
    *text = source;
    if (is_utf8(charset))
        return STATUS_OK;
    TRY(text_append(task, &transcoder->input, bytes_of("")));
    ALLOC_RAW(task, transcoder->output, OUTPUT_SIZE);
    if (!(transcoder->converter = converter_open(charset)))
        return FAIL(task, INVALID,
                    "?charset=%s is not a known encoding. Excel's files need windows-1252, "
                    "macintosh or utf-16, and `iconv -l` lists the rest.",
                    charset);
    *text = (Source){read_converted, transcoder};
    return STATUS_OK;
}

void transcoder_close(Transcoder *transcoder) {
    if (transcoder->converter)
        iconv_close(transcoder->converter);
    transcoder->converter = NULL;
}
