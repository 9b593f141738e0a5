#include "core/table/bins.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/table/number.h"

static int compare_points(const void *a, const void *b) {
    double x = ((const Point *)a)->value, y = ((const Point *)b)->value;
    return (x > y) - (x < y);
}

size_t points_sort(Point *points, size_t count) {
    if (count == 0)
        return 0;
    qsort(points, count, sizeof *points, compare_points);
    size_t kept = 1;
    for (size_t i = 1; i < count; i++) {
        if (points[i].value == points[kept - 1].value)
            points[kept - 1].weight += points[i].weight;
        else
            points[kept++] = points[i];
    }
    return kept;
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
        low = low > lowest ? low : lowest;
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
