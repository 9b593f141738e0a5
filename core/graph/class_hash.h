#pragma once

#include "core/base/names.h"
#include "core/base/random.h"

/* Two DAGs are equivalent just when the sums of (parents and child) - (parents) over their families
 * are equal, as formal sums of sets (Studený's standard imset). So the sum of these hashes, where
 * `parents` is the sum of class_member_hash over the parents, identifies a class. */
static inline uint64_t class_member_hash(Node node) {
    return random_next(&(Random){node});
}

static inline uint64_t class_family_hash(Node child, uint64_t parents) {
    return random_mix(parents + class_member_hash(child)) - random_mix(parents);
}
