#include "core/table/ruling.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "core/base/interner.h"
#include "core/table/bins.h"
#include "core/table/hints.h"
#include "core/table/notation.h"
#include "core/table/number.h"
#include "core/table/spelling.h"
#include "core/table/view.h"

enum {
    FEW_VALUES = 20,
    USUAL_BINS = 4,
    SETTLING_WEIGHT = 100,
    SETTLING_WEIGHT_PER_VALUE = 10,
    CODE_DIGITS = 6,   /* whole numbers this long, all of one length and all different */
    SERIAL_DIGITS = 9, /* numbers this long and all of one length: a phone, a clock, an account */
    LEAST_SERIAL = 100000000, /* the first with so many digits */
    CHANCE_REPEATS = 5,
    MOST_SLACK = 1024,
};

/* Weights, unless it says otherwise. Missing values count nowhere. */
typedef struct {
    uint64_t filled, dates;
    Interner values;    /* the distinct ones, up to MOST_SLACK past the limit of states */
    LIST(Point) points; /* the numbers */
    uint64_t numbers;
    uint64_t fractions;  /* numbers that are not whole */
    uint64_t ordinary;   /* numbers that are neither days nor as long as a serial number */
    uint64_t formatted;  /* numbers with a decimal comma, groups of thousands or a unit */
    Interner formats;    /* the spellings of those, up to one more than a few */
    uint64_t codes;      /* digits with a leading zero */
    size_t stray, texts; /* the first spelling that is not a number, and how many there are */
} Survey;

static Status survey_text(Task *task, Survey *survey, Bytes value, uint64_t weight) {
    survey->dates += hint_is_date(value) ? weight : 0;
    if (isalpha((unsigned char)*value.data))
        return STATUS_OK;
    survey->codes += strspn(value.data, "0123456789") == value.size ? weight : 0;
    if (!notation_fits_any(value) && !hint_is_quantity(value))
        return STATUS_OK;
    survey->formatted += weight;
    bool enough = survey->formats.keys.count > FEW_VALUES;
    return enough ? STATUS_OK : interner_add(task, &survey->formats, value, &(uint32_t){0});
}

static Status survey_value(Task *task, Survey *survey, Bytes value, uint64_t weight, size_t index) {
    survey->filled += weight;
    if (survey->values.keys.count <= VIEW_MAX_STATES + MOST_SLACK) {
        Bytes key;
        TRY(spelling_key(task, value, true, &key));
        TRY(interner_add(task, &survey->values, key, &(uint32_t){0}));
    }
    double number;
    if (!number_read(value, &number)) {
        survey->stray = survey->texts++ ? survey->stray : index;
        return survey_text(task, survey, value, weight);
    }
    PUSH(task, &survey->points, (Point){number, weight});
    survey->numbers += weight;
    survey->fractions += number != floor(number) ? weight : 0;
    survey->ordinary += number < LEAST_SERIAL && !hint_is_day_number(number) ? weight : 0;
    return STATUS_OK;
}

static Status survey_column(Task *task, const Declaration *declared, const Census *census,
                            Survey *survey) {
    RESERVE(task, &survey->points, census->count);
    for (size_t i = 0; i < census->count; i++) {
        Bytes value = declaration_read(declared, census_spelling(census, i));
        if (value.size && census->weights[i])
            TRY(survey_value(task, survey, value, census->weights[i], i));
    }
    TRY(points_sort(task, survey->points.items, &survey->points.count));
    return task_poll(task);
}

static bool is_mostly_numbers(const Survey *survey) {
    return !survey->codes && 2 * (survey->numbers + survey->formatted) > survey->filled &&
           survey->points.count + survey->formats.keys.count > FEW_VALUES;
}

/* 0 unless all numbers are positive, with this many digits before the point. */
static int common_digits(const Survey *survey) {
    double low = survey->points.items[0].value;
    double high = survey->points.items[survey->points.count - 1].value;
    return low >= 1 && floor(log10(low)) == floor(log10(high)) ? (int)log10(low) + 1 : 0;
}

/* Measurements repeat by chance. Whole numbers that lie this close and never do were handed out. */
static bool too_close_for_chance(const Survey *survey) {
    const Point *points = survey->points.items;
    size_t count = survey->points.count;
    double step = INFINITY;
    for (size_t i = 1; i < count; i++)
        step = fmin(step, points[i].value - points[i - 1].value);
    double places = (points[count - 1].value - points[0].value) / step + 1;
    return (double)count * (double)count / 2 > CHANCE_REPEATS * places;
}

/* Salaries may lie in the range of day numbers too, but are round. */
static bool are_days(const Survey *survey) {
    bool round = true;
    for (size_t i = 0; i < survey->points.count; i++) {
        if (!hint_is_day_number(survey->points.items[i].value))
            return false;
        round &= fmod(survey->points.items[i].value, 10) == 0;
    }
    return !round;
}

static Reason judge_numbers(const Survey *survey, NameHint hint) {
    if (survey->points.count < 2)
        return REASON_NONE;
    if (hint != HINT_CODE && are_days(survey))
        return REASON_TIMESTAMP;
    bool unique = !survey->fractions && survey->points.count == survey->numbers;
    bool handed_out = unique && (hint != HINT_NONE || common_digits(survey) >= CODE_DIGITS ||
                                 too_close_for_chance(survey));
    bool named = hint == HINT_DATE || (!survey->fractions && hint >= HINT_CODE);
    if (!handed_out && !named && common_digits(survey) < SERIAL_DIGITS)
        return REASON_NONE;
    return hint == HINT_DATE ? REASON_TIMESTAMP : REASON_IDENTIFIER;
}

static Reason find_reason(const Survey *survey, NameHint hint) {
    size_t values = survey->values.keys.count;
    if (2 * survey->dates > survey->filled)
        return REASON_TIMESTAMP;
    if (hint == HINT_IDENTIFIER && values > 2 && (values == survey->filled || values > FEW_VALUES))
        return REASON_IDENTIFIER;
    if (is_mostly_numbers(survey))
        return judge_numbers(survey, hint);
    if (values > VIEW_MAX_STATES || (values > FEW_VALUES && 2 * values > survey->filled))
        return hint == HINT_SERIAL || hint == HINT_CODE ? REASON_IDENTIFIER : REASON_TEXT;
    return REASON_NONE;
}

static Status refuse_stray(Task *task, Census *census, const Survey *survey) {
    Bytes text = census_spelling(census, census->culprit = survey->stray);
    if (notation_fits_any(text))
        return FAIL(task, INVALID,
                    "The column \"%s\" holds numbers written like \"%.*s\". Say how to read them: "
                    "?decimal=comma for 1.234,5, or ?decimal=point for 1,234.5. If they are codes, "
                    "name the column in ?category= or ?ignore=.",
                    census->name, SHOWN(text));
    return FAIL(task, INVALID,
                "The column \"%s\" holds numbers, but \"%.*s\" is not a plain one. Correct it (a "
                "unit belongs in the column's name), list it in "
                "?missing= if it means no value, or name the column in ?category= or ?ignore=. A "
                "stored dataset takes the same as \"missing\" or \"role\" in a PATCH.",
                census->name, SHOWN(text));
}

/* The least weight that could turn one of the tests above, for a column of too many values to be
 * a category. Numbers that were taken for identifiers or days can be turned by any. */
static int64_t find_margin(const Survey *survey, NameHint hint, const Ruling *ruling) {
    int64_t filled = (int64_t)survey->filled;
    int64_t margin = MIN((int64_t)survey->values.keys.count - VIEW_MAX_STATES,
                         llabs(2 * (int64_t)survey->dates - filled));
    if (ruling->role == ROLE_NUMBER) {
        uint64_t repeats = hint < HINT_CODE ? survey->numbers - survey->points.count : 0;
        uint64_t measured = MIN(survey->ordinary, MAX(survey->fractions, repeats));
        return MIN(MIN(margin, (int64_t)measured), (int64_t)survey->points.count - FEW_VALUES);
    }
    if (2 * survey->dates > survey->filled || hint == HINT_IDENTIFIER)
        return margin;
    int64_t lead_of_text = filled - 2 * (int64_t)(survey->numbers + survey->formatted);
    return MIN(margin, MAX(lead_of_text, (int64_t)survey->codes));
}

static uint64_t find_slack(const Survey *survey, NameHint hint, uint32_t bins,
                           const Ruling *ruling) {
    uint64_t slack = (uint64_t)MAX(find_margin(survey, hint, ruling) - 1, 0);
    while (slack && ruling->role == ROLE_NUMBER &&
           !bins_are_firm(survey->points.items, survey->points.count, bins, ruling->cuts, slack))
        slack /= 4;
    return slack;
}

bool ruling_needs_rows(const Declaration *declared) {
    return declared->role == ROLE_AUTO || declared->role == ROLE_LEARN ||
           (declared->role == ROLE_NUMBER && declared->cuts.count == 0);
}

static Status judge(Task *task, Task *brief, const Declaration *declared, Census *census,
                    Ruling *ruling) {
    Survey survey = {0};
    TRY(survey_column(brief, declared, census, &survey));
    size_t values = survey.values.keys.count;
    NameHint hint = hint_of_name(census->name);
    uint32_t bins = declared->bins ? declared->bins : USUAL_BINS;
    if (declared->role == ROLE_AUTO)
        ruling->reason = find_reason(&survey, hint);
    bool binned = declared->role == ROLE_NUMBER || is_mostly_numbers(&survey);
    ruling->role = ruling->reason ? ROLE_IGNORE : binned ? ROLE_NUMBER : ROLE_CATEGORY;
    ruling->settled = survey.filled >= SETTLING_WEIGHT &&
                      (ruling->role == ROLE_NUMBER || values > VIEW_MAX_STATES ||
                       survey.filled >= SETTLING_WEIGHT_PER_VALUE * values);
    if (ruling->role == ROLE_NUMBER && survey.texts)
        return refuse_stray(task, census, &survey);
    if (ruling->role == ROLE_NUMBER)
        TRY(bins_choose(task, survey.points.items, survey.points.count, bins, &ruling->cuts));
    ruling->slack = ruling->role == ROLE_CATEGORY ? 0 : find_slack(&survey, hint, bins, ruling);
    return STATUS_OK;
}

Status ruling_reach(Task *task, const Declaration *declared, Census *census, Ruling *ruling) {
    census->culprit = census->count;
    *ruling = (Ruling){.role = declared->role, .cuts = declared->cuts, .settled = true};
    SCOPED_ARENA scratch = {0};
    Task brief = task_using(task, &scratch);
    return ruling_needs_rows(declared) ? judge(task, &brief, declared, census, ruling) : STATUS_OK;
}
