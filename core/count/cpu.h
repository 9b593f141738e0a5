/* Which vector instructions the kernels may use. Every level gives the same results. */
#pragma once

#include "core/base/task.h"

typedef enum {
    CPU_PLAIN = 1, /* any processor */
    CPU_AVX2,      /* with BMI1 and POPCNT */
    CPU_AVX512,    /* F, BW and VPOPCNTDQ, and all of the above */
} CpuLevel;

/* The highest level that this processor has. */
CpuLevel cpu_best(void);

/* The level for this task's kernels: task->cpu_level, or the best where that is 0. */
CpuLevel cpu_level(const Task *task);

/* "plain", "avx2" or "avx512". */
const char *cpu_level_name(CpuLevel level);

/* Reads a level's name, or "auto" for the best. A level that this processor lacks is an error. */
Status cpu_level_parse(Task *task, const char *name, CpuLevel *level);
