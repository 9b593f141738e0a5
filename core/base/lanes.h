/* Sixteen bytes that arithmetic and comparisons treat one by one. Every 64-bit CPU has this much,
 * so code that uses it needs no twin. A true comparison gives 255. */
#pragma once

#include <stdint.h>

typedef uint8_t Lanes __attribute__((vector_size(16)));
