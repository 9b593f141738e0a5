#include "core/table/bins.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include "core/table/number.h"

enum {
    RADIX_POINTS = 128 /* fewer are quicker to compare */
};

static int compare_points(const void *a, const void *b) {
    double x = ((const Point *)a)->value, y = ((const Point *)b)->value;
    return (x > y) - (x < y);
}

/* A byte of a key that rises as the value does. */
static uint8_t key_byte(double value, unsigned byte) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return (uint8_t)((bits ^ (-(bits >> 63) | UINT64_C(1) << 63)) >> 8 * byte);
}

/* An even number of passes, so the points end where they began. */
static void radix_sort(Point *from, Point *to, size_t count) {
    for (unsigned byte = 0; byte < sizeof(double); byte++) {
        size_t starts[256 + 1] = {0};
        for (size_t i = 0; i < count; i++)
            starts[key_byte(from[i].value, byte) + 1]++;
        for (size_t key = 1; key < 256; key++)
            starts[key] += starts[key - 1];
        for (size_t i = 0; i < count; i++)
            to[starts[key_byte(from[i].value, byte)]++] = from[i];
        Point *sorted = to;
        to = from;
        from = sorted;
    }
}

static size_t merge_equal(Point *points, size_t count) {
    size_t kept = count > 0;
    for (size_t i = 1; i < count; i++) {
        if (points[i].value == points[kept - 1].value)
            points[kept - 1].weight += points[i].weight;
        else
            points[kept++] = points[i];
    }
    return kept;
}

Status points_sort(Task *task, Point *points, size_t *count) {
    if (*count >= RADIX_POINTS) {
        Point *spare;
        ALLOC_RAW(task, spare, *count);
        radix_sort(points, spare, *count);
    } else if (*count) {
        qsort(points, *count, sizeof *points, compare_points);
    }
    *count = merge_equal(points, *count);
    return STATUS_OK;
}

/* The number of fewest digits above `low` and not above `high`, and of those the most central. */
static double roundest(double low, double high) {
    if (low < 0 && high >= 0)
        return 0;
    int top = (int)floor(log10(fmax(fabs(low), fabs(high))));
    for (int exponent = top; exponent > top - 15; exponent--) {
        double middle = round((low / 2 + high / 2) / pow(10, exponent));
        for (int step = 0; step < 2; step++) {
            char text[48];
            snprintf(text, sizeof text, "%.0fe%d", middle + step, exponent);
            double cut = strtod(text, NULL);
            if (cut > low && cut <= high)
                return cut;
        }
    }
    return high;
}

/* A walk up the points. */
typedef struct {
    const Point *points;
    size_t count, at;
    double below; /* the weight of the points before `at` */
} Climb;

/* The point that holds this much of the weight, counting up. Weights asked for must rise. */
static size_t climb_to(Climb *climb, double weight) {
    while (climb->at + 1 < climb->count &&
           climb->below + (double)climb->points[climb->at].weight <= weight)
        climb->below += (double)climb->points[climb->at++].weight;
    return climb->at;
}

Status bins_choose(Task *task, const Point *points, size_t count, uint32_t bins, Cuts *cuts) {
    LIST(double) chosen = {0};
    double total = 0;
    for (size_t i = 0; i < count; i++)
        total += (double)points[i].weight;
    Climb climb = {points, count};
    size_t lowest = 0; /* of the points above the last cut */
    for (uint32_t bin = 1; bin < bins; bin++) {
        size_t low = climb_to(&climb, total * (bin - 1.0 / 12) / bins);
        size_t high = climb_to(&climb, total * (bin + 1.0 / 12) / bins);
        /* One heavy value spans the quantile: cut below it, or above if that has been done. */
        if (low == high && low > lowest)
            low--;
        low = MAX(low, lowest);
        high = high > low ? high : low + 1;
        if (high >= count || (chosen.count && climb.at < lowest))
            continue;
        double cut = roundest(points[low].value, points[high].value);
        PUSH(task, &chosen, cut);
        while (points[lowest].value < cut)
            lowest++;
    }
    *cuts = (Cuts){chosen.items, (uint32_t)chosen.count};
    return STATUS_OK;
}

Status bins_label(Task *task, Cuts cuts, Words *labels) {
    const char **items;
    ALLOC(task, items, cuts.count + 1);
    for (uint32_t bin = 0; bin <= cuts.count; bin++) {
        Text label = {0};
        bool last = bin == cuts.count;
        if (bin > 0)
            TRY(text_printf(task, &label, last ? ">=%s" : "%s to ",
                            number_of(cuts.items[bin - 1]).text));
        if (!last)
            TRY(text_printf(task, &label, "<%s", number_of(cuts.items[bin]).text));
        items[bin] = cuts.count ? label.items : "any";
    }
    *labels = (Words){items, cuts.count + 1};
    return STATUS_OK;
}
