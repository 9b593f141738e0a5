/* How a column's spellings become states: what the user declared, and what was then decided from
 * its rows. A treatment can be replaced without touching the rows. */
#pragma once

#include "core/base/names.h"
#include "core/table/dictionary.h"

/* Strings in any order, unlike names. */
typedef Names Words;

typedef enum {
    ROLE_AUTO,  /* declared only: whatever fits */
    ROLE_LEARN, /* declared only: a category or a number, whichever fits */
    ROLE_CATEGORY,
    ROLE_NUMBER, /* cut into bins */
    ROLE_IGNORE,
    ROLE_KEY,
    ROLE_WEIGHT,
    ROLE_INTERVENTIONS,
    ROLE_COUNT
} Role;

typedef enum {
    CASE_AUTO,
    CASE_FOLD,
    CASE_KEEP,
    CASE_COUNT
} CaseRule;

/* Why a column was left out of learning without being asked. */
typedef enum {
    REASON_NONE,
    REASON_IDENTIFIER,
    REASON_TIMESTAMP,
    REASON_TEXT,
    REASON_COUNT
} Reason;

/* As the API and the database spell them. */
extern const char *const role_names[ROLE_COUNT];
extern const char *const case_names[CASE_COUNT];
extern const char *const reason_names[REASON_COUNT];

typedef struct {
    const double *items; /* rising */
    uint32_t count;
} Cuts;

typedef struct {
    Role role;
    CaseRule letter_case;
    Words states;  /* none: those in the rows. Beside cuts, the names of the bins. */
    Cuts cuts;     /* none: quantiles */
    uint32_t bins; /* how many quantile bins; 0: the usual few */
    Words missing; /* what means no value, beside the empty cell */
    Words aliases; /* in pairs: a spelling, then what to read it as */
    /* Set by treatment_copy: a bit for each first byte, modulo 64, that no alias or missing word
     * can match. Whoever then changes those copies it again. */
    uint64_t spared;
} Declaration;

typedef struct {
    Role role; /* ROLE_AUTO until there is a ruling */
    Reason reason;
    Cuts cuts;
    bool settled;     /* else the rows were too few, and more of them reopen the question */
    uint64_t through; /* the last batch that it rests on, or 0 */
    /* Rows of this much weight can join or leave those batches, and it is certain to stand, unless
     * they bring a value that it refuses. Only a column of many values has any. It is not stored.
     */
    uint64_t slack;
} Ruling;

typedef struct {
    Declaration declared;
    Ruling ruling;
} Treatment;

/* A column's spellings, perhaps with repeats, and the weight of the rows that hold each. */
typedef struct {
    const char *name;
    const Dictionary *spellings, *added; /* `added` follow, and may be NULL */
    const uint64_t *weights;
    size_t count;
    size_t culprit; /* after a failure: the spelling at fault, or `count` */
} Census;

static inline Bytes census_spelling(const Census *census, size_t at) {
    size_t stored = dictionary_count(census->spellings);
    return at < stored ? dictionary_get(census->spellings, at)
                       : dictionary_get(census->added, at - stored);
}

static inline bool role_is_learned(Role role) {
    return role == ROLE_CATEGORY || role == ROLE_NUMBER;
}

/* Whether the states come from the rows. */
static inline bool treatment_discovers(const Treatment *treatment) {
    return treatment->ruling.role == ROLE_CATEGORY && treatment->declared.states.count == 0;
}

/* Nothing declared, with the usual words for a missing value. */
Declaration declaration_default(void);

/* What a new column starts with. One without a name holds row names, and is ignored. */
Treatment treatment_for(const Treatment *usual, const char *name);

/* Refuses what contradicts itself, and sets the role that states, cuts or bins imply. */
Status declaration_complete(Task *task, const char *name, Declaration *declared);

Bytes declaration_look_up(const Declaration *declared, Bytes spelling);

/* A spelling, which ends with a NUL, after its alias; or nothing if it means no value. */
static inline Bytes declaration_read(const Declaration *declared, Bytes spelling) {
    bool spared = declared->spared >> (uint8_t)*spelling.data % 64 & 1;
    return spared ? spelling : declaration_look_up(declared, spelling);
}

Status treatment_copy(Task *task, const Treatment *treatment, Treatment *copy);
Status cuts_copy(Task *task, Cuts cuts, Cuts *copy);
bool cuts_equal(Cuts a, Cuts b);

/* The index of `word`, or `count`. */
uint32_t words_find(Words words, Bytes word);
#define WORDS_OF(array) ((Words){array, COUNT_OF(array)})
