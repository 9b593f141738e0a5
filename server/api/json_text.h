/* Strings and numbers printed straight to JSON text, for replies that hold very many. */
#pragma once

#include "core/base/text.h"

Status json_text_string(Task *task, Text *text, const char *string);

/* What printf's %.15g gives for a finite number, and much sooner for probabilities. */
Status json_text_number(Task *task, Text *text, double value);

/* An array of those. */
Status json_text_numbers(Task *task, Text *text, const double *values, size_t count);

Status json_text_count(Task *task, Text *text, uint64_t count);

/* Takes the closing brace off the printed object that ends `text`, so that members can follow. */
void json_text_reopen(Text *text);
