/* Text in a named encoding, as UTF-8. */
#pragma once

#include <iconv.h>

#include "core/base/text.h"

/* Zero may be closed. */
typedef struct {
    Source source;
    const char *charset;
    iconv_t converter;
    Text input; /* a piece, after the part of a character that the piece before ended with */
    size_t at, line;
    char *output;
    bool refuses_utf8;
} Transcoder;

bool charset_is_known(const char *charset);

/* INVALID for a name that iconv does not know. Reading `*text` fails with the line of the first
 * bytes that are not in the encoding. Where the name is only `inherited` from an earlier file, it
 * also fails on text that is plainly UTF-8, which would otherwise be garbled without a word. */
Status transcoder_open(Task *task, Transcoder *transcoder, const char *charset, bool inherited,
                       Source source, Source *text);
void transcoder_close(Transcoder *transcoder);
#define SCOPED_TRANSCODER __attribute__((cleanup(transcoder_close))) Transcoder
