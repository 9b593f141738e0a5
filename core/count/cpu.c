#include "core/count/cpu.h"

#include <string.h>

CpuLevel cpu_best(void) {
#if defined(__x86_64__)
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("bmi") ||
        !__builtin_cpu_supports("popcnt"))
        return CPU_PLAIN;
    if (!__builtin_cpu_supports("avx512f") || !__builtin_cpu_supports("avx512bw") ||
        !__builtin_cpu_supports("avx512vpopcntdq"))
        return CPU_AVX2;
    return CPU_AVX512;
#else
    return CPU_PLAIN;
#endif
}

CpuLevel cpu_level(const Task *task) {
    return task->cpu_level ? (CpuLevel)task->cpu_level : cpu_best();
}

const char *cpu_level_name(CpuLevel level) {
    static const char *const names[] = {
        [CPU_PLAIN] = "plain", [CPU_AVX2] = "avx2", [CPU_AVX512] = "avx512"};
    return names[level];
}

Status cpu_level_parse(Task *task, const char *name, CpuLevel *level) {
    *level = cpu_best();
    if (strcmp(name, "auto") == 0)
        return STATUS_OK;
    for (CpuLevel named = CPU_PLAIN; named <= CPU_AVX512; named++) {
        if (strcmp(name, cpu_level_name(named)) != 0)
            continue;
        if (named > *level)
            return FAIL(task, INVALID, "This processor lacks %s. The highest level it has is %s.",
                        name, cpu_level_name(*level));
        *level = named;
        return STATUS_OK;
    }
    return FAIL(task, INVALID, "There is no CPU level \"%s\". Use auto, plain, avx2 or avx512.",
                name);
}
