#include "core/table/bins.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include "core/table/number.h"

enum {
    FEW_POINTS = 24, /* these are quicker to insert */
    MOST_BITS = 11,
};

/* It rises as the value does. */
static uint64_t key_of(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits ^ (-(bits >> 63) | UINT64_C(1) << 63);
}

/* `from` may be `to`. */
static void insert_each(const Point *from, Point *to, size_t count) {
    for (size_t i = 0; i < count; i++) {
        Point point = from[i];
        size_t at = i;
        for (; at > 0 && to[at - 1].value > point.value; at--)
            to[at] = to[at - 1];
        to[at] = point;
    }
}

static int bit_width(uint64_t number) {
    return 64 - __builtin_clzll(number);
}

/* Deals the points into about as many piles, by the highest bits in which their keys differ, and
 * sorts the large piles likewise. Insertion then has little left to move. */
static void sort(Point *points, Point *spare, size_t count) {
    uint64_t low = UINT64_MAX, high = 0;
    for (size_t i = 0; i < count; i++) {
        low = MIN(low, key_of(points[i].value));
        high = MAX(high, key_of(points[i].value));
    }
    if (low >= high)
        return;
    int bits = MIN(bit_width(count), MOST_BITS), shift = MAX(bit_width(high - low) - bits, 0);
    size_t piles = ((high - low) >> shift) + 1;
    uint32_t ends[(1 << MOST_BITS) + 1];
    memset(ends, 0, (piles + 1) * sizeof *ends);
    for (size_t i = 0; i < count; i++)
        ends[((key_of(points[i].value) - low) >> shift) + 1]++;
    for (size_t pile = 1; pile < piles; pile++)
        ends[pile] += ends[pile - 1];
    for (size_t i = 0; i < count; i++)
        spare[ends[(key_of(points[i].value) - low) >> shift]++] = points[i];
    for (size_t pile = 0, start = 0; pile < piles; start = ends[pile++])
        if (ends[pile] - start > FEW_POINTS)
            sort(spare + start, points + start, ends[pile] - start);
    insert_each(spare, points, count);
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
    Point *spare;
    ALLOC_RAW(task, spare, *count);
    sort(points, spare, *count);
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

static double total_weight(const Point *points, size_t count) {
    uint64_t total = 0;
    for (size_t i = 0; i < count; i++)
        total += points[i].weight;
    return (double)total;
}

/* A cut is sought between these two shares of the weight: `side` is -1 or 1. */
static double window_edge(double total, uint32_t bin, uint32_t bins, int side) {
    return total * (bin + side / 12.0) / bins;
}

Status bins_choose(Task *task, const Point *points, size_t count, uint32_t bins, Cuts *cuts) {
    LIST(double) chosen = {0};
    double total = total_weight(points, count);
    Climb climb = {points, count};
    size_t lowest = 0; /* of the points above the last cut */
    for (uint32_t bin = 1; bin < bins; bin++) {
        size_t low = climb_to(&climb, window_edge(total, bin, bins, -1));
        size_t high = climb_to(&climb, window_edge(total, bin, bins, 1));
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

/* Each edge of a window moves by no more than the weight. The roundest number between two edges
 * moves one way with each, so it is enough to try their extremes. */
bool bins_are_firm(const Point *points, size_t count, uint32_t bins, Cuts cuts, uint64_t weight) {
    double total = total_weight(points, count), margin = (double)weight + 1, last = -INFINITY;
    Climb climb = {points, count};
    if (cuts.count + 1 != bins || margin >= window_edge(total, 1, bins, -1))
        return false;
    for (uint32_t bin = 1; bin < bins; bin++) {
        double edges[4]; /* the lower one at its least and its most, then the upper */
        for (int i = 0; i < 4; i++) {
            double edge =
                window_edge(total, bin, bins, i < 2 ? -1 : 1) + (i % 2 ? margin : -margin);
            edges[i] = points[climb_to(&climb, edge)].value;
        }
        if (edges[0] <= last || edges[1] >= edges[2])
            return false;
        for (int i = 0; i < 4; i++)
            if (roundest(edges[i / 2], edges[2 + i % 2]) != cuts.items[bin - 1])
                return false;
        last = edges[3];
    }
    return true;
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
