#include "cmm/kd_order.h"

#include "base/assert.h"
#include "base/bits.h"
#include "base/sort.h"
#include "kernel/kernel.h"

#include <math.h>
#include <stdlib.h>

/* Parts of at most this many rows are finished by one worker, between two polls. */
enum { TASK_ROWS = LEAF_ROWS * FANOUT * FANOUT };

/*
 * A spread needs only to tell wide axes from narrow ones, so a sample will do. Parts within one node are many
 * and their splits matter least, so they get a smaller one.
 */
enum { SPREAD_SAMPLE = 256, SMALL_SPREAD_SAMPLE = 48 };

/* That of a fair coin, since any two categories are 1 apart. */
static const double category_variance = 0.25;
/* Above no spread, and below any real one. */
static const double token_spread = 1e-30;

double axis_spread(const Axis *axis, const uint64_t *rows, uint32_t count) {
    uint32_t stride = count / (count > LEAF_ROWS * FANOUT ? SPREAD_SAMPLE : SMALL_SPREAD_SAMPLE) + 1;
    double sum = 0;
    double squares = 0;
    uint32_t present = 0;
    float least = INFINITY;
    float greatest = -INFINITY;
    for (uint32_t i = 0; i < count; i += stride) {
        float coordinate = axis->coordinates[word_index(rows[i])];
        if (!(coordinate < INFINITY)) continue;
        least = LESSER(least, coordinate);
        greatest = GREATER(greatest, coordinate);
        sum += coordinate;
        squares += (double)coordinate * coordinate;
        present++;
    }
    /* With nothing else to split on, parting gaps from values still brings equal rows together. */
    if (!(least < greatest)) return present && present < divide_up(count, stride) ? token_spread : 0;
    double variance = axis->categorical ? category_variance : (squares - sum * sum / present) / present;
    return sqrt(GREATER(variance, 0) * present * stride / count) * axis->gain;
}

typedef struct Part {
    uint32_t first, count;
} Part;

typedef struct Ordering {
    const Axis *axes;
    uint32_t axis_count;
    uint64_t *order;
    Part *parts, *halves;
} Ordering;

/* Returns how many rows go left: about half, and a whole number of the largest subtrees that fit. */
static uint32_t split_part(const Ordering *ordering, Part part) {
    uint64_t *rows = ordering->order + part.first;
    const Axis *widest = ordering->axes;
    double widest_spread = 0;
    for (const Axis *axis = ordering->axes; axis < ordering->axes + ordering->axis_count; axis++) {
        double spread = axis_spread(axis, rows, part.count);
        if (!(spread > widest_spread)) continue;
        widest = axis;
        widest_spread = spread;
    }
    for (uint32_t i = 0; i < part.count; i++)
        rows[i] = pack_word(float_rank(widest->coordinates[word_index(rows[i])]), word_index(rows[i]));
    uint32_t subtree = LEAF_ROWS;
    while ((uint64_t)subtree * FANOUT < part.count) subtree *= FANOUT;
    uint32_t left = divide_up(part.count, subtree) / 2 * subtree;
    ASSERT(left > 0 && left < part.count);
    select_least(rows, part.count, left);
    return left;
}

static void finish_part(const Ordering *ordering, Part part) {
    enum { MAX_DEPTH = 32 }; /* a split leaves at most two thirds of a part on either side */
    Part waiting[MAX_DEPTH] = {part};
    for (size_t depth = 1; depth;) {
        part = waiting[--depth];
        if (part.count <= LEAF_ROWS) continue;
        uint32_t left = split_part(ordering, part);
        ASSERT(depth + 2 <= MAX_DEPTH);
        waiting[depth++] = (Part){part.first + left, part.count - left};
        waiting[depth++] = (Part){part.first, left};
    }
}

static Status advance_parts(void *context, uint32_t worker, uint32_t begin, uint32_t end) {
    (void)worker;
    const Ordering *ordering = context;
    for (size_t i = begin; i < end; i++) {
        Part part = ordering->parts[i];
        if (part.count <= TASK_ROWS) {
            finish_part(ordering, part);
            part.count = 0;
        }
        uint32_t left = part.count ? split_part(ordering, part) : 0;
        ordering->halves[2 * i] = (Part){part.first, left};
        ordering->halves[2 * i + 1] = (Part){part.first + left, part.count - left};
    }
    return STATUS_OK;
}

/* In rounds: each splits every large part once, and finishes the small ones. */
Status kd_order(const Axis *axes, uint32_t axis_count, uint64_t *order, uint32_t count, Crew crew) {
    size_t most_parts = count / TASK_ROWS + 1;
    Part *parts = calloc(3 * most_parts, sizeof *parts);
    if (!parts) return STATUS_NO_MEMORY;
    Ordering ordering = {axes, axis_count, order, parts, parts + most_parts};
    for (uint32_t i = 0; i < count; i++) order[i] = i;
    parts[0] = (Part){0, count};
    Status status = STATUS_OK;
    for (uint32_t open = 1; open && !status;) {
        status = parallel_for(crew, open, 1, advance_parts, &ordering);
        uint32_t halves = 2 * open;
        open = 0;
        for (uint32_t i = 0; i < halves && !status; i++)
            if (ordering.halves[i].count) parts[open++] = ordering.halves[i];
    }
    free(parts);
    return status;
}
