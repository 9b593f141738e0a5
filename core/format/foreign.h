/* Files that are sent as tables by mistake. */
#pragma once

#include "core/base/text.h"

/* INVALID, saying what to do, if the bytes start as a workbook or another such file does. A NUL
 * must follow them. */
Status foreign_file_refuse(Task *task, Bytes start);
