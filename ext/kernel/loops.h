/*
 * The kernel's loops, written once. Each instruction set's file defines the vocabulary below and then
 * includes this one, which is why it has no include guard.
 *
 * - ROUTINE, INLINE: how a function is declared for that instruction set.
 * - Floats, Doubles: vectors of FLOAT_LANES and DOUBLE_LANES, with C's arithmetic operators, splat and abs.
 * - min, max: these return their second argument where the first is NaN.
 * - Bytes, Words: LEAF_ROWS saturating sums, of 8 and of 16 bits.
 * - Products: sums of products of PRODUCT_BYTES codes. PRODUCT_ROWS x CODE_TILE of them fit in registers.
 */

_Static_assert(ROW_BATCH % DOUBLE_LANES == 0 && RANK_BATCH % (2 * FLOAT_LANES) == 0, "whole vectors");
_Static_assert(FANOUT % FLOAT_LANES == 0 && BLOCK_POINTS % FLOAT_LANES == 0, "whole vectors");
_Static_assert(CODE_STRIDE % PRODUCT_BYTES == 0 && CODE_TILE % PRODUCT_ROWS == 0, "whole tiles");

INLINE Floats load_floats(const float *from) {
    Floats loaded;
    memcpy(&loaded, from, sizeof loaded);
    return loaded;
}

INLINE Doubles load_doubles(const double *from) {
    Doubles loaded;
    memcpy(&loaded, from, sizeof loaded);
    return loaded;
}

/* Fast-scan */

/* With AVX2, the sums of four leaves take half the registers. */
enum { LEAVES_AT_ONCE = 4 };

INLINE Bytes look_up_codes(const uint8_t *entries, uint32_t span, const uint8_t *codes) {
    return span == CODES_4BIT ? look_up_4bit(entries, codes) : look_up(entries, span, codes);
}

/* Takes `count` of the leaves side by side, which share each load of entries. Returns those with hits. */
INLINE uint64_t scan_narrow(const LookupTable *table, uint32_t span, const uint8_t *codes, uint64_t *leaves,
                            size_t count, uint64_t *hits) {
    size_t size = (size_t)table->attributes * LEAF_ROWS;
    uint32_t taken[LEAVES_AT_ONCE];
    Bytes sums[LEAVES_AT_ONCE];
    for (size_t i = 0; i < count; i++) {
        taken[i] = take_bit(leaves);
        sums[i] = look_up_codes(table->entries, span, codes + taken[i] * size);
    }
    for (size_t at = LEAF_ROWS; at < size; at += LEAF_ROWS)
        for (size_t i = 0; i < count; i++)
            sums[i] =
                add_bytes(sums[i], look_up_codes(table->entries + at, span, codes + taken[i] * size + at));
    uint64_t found = 0;
    for (size_t i = 0; i < count; i++) {
        hits[taken[i]] = bytes_within(sums[i], table->limit);
        found |= (uint64_t)(hits[taken[i]] != 0) << taken[i];
    }
    return found;
}

INLINE uint64_t scan_wide(const LookupTable *table, uint32_t span, const uint8_t *codes) {
    Words sums = {0};
    for (uint32_t done = 0; done < table->attributes;) {
        uint32_t end = LESSER(done + ABANDON_SPAN, table->attributes);
        for (; done < end; done++) {
            size_t at = (size_t)table->order[done] * LEAF_ROWS;
            /* The order defeats the hardware's prefetcher. */
            __builtin_prefetch(codes + (size_t)table->order[done + LOOK_AHEAD] * LEAF_ROWS);
            sums = add_words(sums, look_up_codes(table->entries + at, span, codes + at));
        }
        if (!any_word_within(sums, table->limit)) return 0;
    }
    return words_within(sums, table->limit);
}

INLINE uint64_t scan_leaves(const LookupTable *table, uint32_t span, const uint8_t *codes, uint64_t leaves,
                            uint64_t *hits) {
    const LookupTable held = *table;
    uint64_t found = 0;
    while (held.wide && leaves) {
        uint32_t leaf = take_bit(&leaves);
        hits[leaf] = scan_wide(&held, span, codes + (size_t)leaf * held.attributes * LEAF_ROWS);
        found |= (uint64_t)(hits[leaf] != 0) << leaf;
    }
    for (uint32_t groups = count_bits(leaves) / LEAVES_AT_ONCE; groups; groups--)
        found |= scan_narrow(&held, span, codes, &leaves, LEAVES_AT_ONCE, hits);
    while (leaves) found |= scan_narrow(&held, span, codes, &leaves, 1, hits);
    return found;
}

/* A constant span lets a look-up made of 16-entry shuffles drop those that it does not need. */
ROUTINE uint64_t fast_scan(const LookupTable *table, const uint8_t *codes, uint64_t leaves, uint64_t *hits) {
    if (table->code_span == CODES_4BIT) return scan_leaves(table, CODES_4BIT, codes, leaves, hits);
    if (table->code_span <= 16) return scan_leaves(table, 16, codes, leaves, hits);
    if (table->code_span <= 32) return scan_leaves(table, 32, codes, leaves, hits);
    if (table->code_span <= 48) return scan_leaves(table, 48, codes, leaves, hits);
    return scan_leaves(table, 64, codes, leaves, hits);
}

/* Lower bounds: docs/exactness.md */

/* An empty range is infinitely far away, and costs `most` even if the gain is 0. */
INLINE Floats term_to_range(Term term, float most, const float *lows, const float *highs, bool squared) {
    Floats apart = max_floats(load_floats(lows) - term.at, term.at - load_floats(highs));
    Floats size = min_floats(max_floats(apart, splat_float(0)) * term.gain, splat_float(most));
    if (squared) size *= size;
    return size;
}

ROUTINE void fill_table(Terms terms, const float *ranges, uint32_t code_span, float scale, uint8_t *entries) {
    for (uint32_t i = 0; i < terms.count; i++, ranges += (size_t)2 * MAX_CODES, entries += MAX_CODES) {
        Term term = terms.items[i];
        for (uint32_t code = 0; code < code_span; code += FLOAT_LANES) {
            Floats min =
                term_to_range(term, term.cap, ranges + code, ranges + MAX_CODES + code, terms.squared);
            store_bytes(entries + code, min_floats(min * scale, splat_float(UINT8_MAX)));
        }
    }
}

/* A box does not show its missing values, so none of its terms may be above theirs. */
ROUTINE void bound_boxes(Terms terms, const float *boxes, int32_t *keys) {
    Floats sums[FANOUT / FLOAT_LANES] = {0};
    for (uint32_t i = 0; i < terms.count; i++, boxes += (size_t)2 * FANOUT)
        for (size_t lane = 0; lane < FANOUT; lane += FLOAT_LANES)
            sums[lane / FLOAT_LANES] += term_to_range(terms.items[i], terms.items[i].gap, boxes + lane,
                                                      boxes + FANOUT + lane, terms.squared);
    int32_t bits[FANOUT];
    memcpy(bits, sums, sizeof bits);
    for (int32_t lane = 0; lane < FANOUT; lane++) keys[lane] = (bits[lane] & -FANOUT) | lane;
}

/* Keys below the floor wrap round to the top. */
ROUTINE int32_t min_key(const int32_t *keys, int32_t floor) {
    uint32_t excess = min_excess(keys, floor);
    return excess > INT32_MAX ? INT32_MAX : floor + (int32_t)excess;
}

ROUTINE uint64_t keys_within(const int32_t *keys, int32_t limit) {
    uint64_t within = 0;
    for (size_t lane = 0; lane < FANOUT; lane += FLOAT_LANES)
        within |= integers_within(keys + lane, limit) << lane;
    return within;
}

/* Bounds are never negative, so their bits compare as integers. */
ROUTINE uint64_t rows_within(const float *bounds, float limit) {
    uint64_t within = 0;
    for (size_t lane = 0; lane < LEAF_ROWS; lane += FLOAT_LANES)
        within |= integers_within(bounds + lane, (int32_t)float_bits(limit)) << lane;
    return within;
}

INLINE void add_coordinates(Floats *sums, Term term, const float *coordinates, bool squared, bool has_gaps) {
    for (size_t lane = 0; lane < LEAF_ROWS; lane += FLOAT_LANES) {
        Floats size = abs_floats(load_floats(coordinates + lane) - term.at) * term.gain;
        /* This turns NaN into the gap, and leaves a number as it is. */
        if (has_gaps) size = max_floats(size, min_floats(size, splat_float(term.gap)));
        size = min_floats(size, splat_float(term.cap));
        if (squared) size *= size;
        sums[lane / FLOAT_LANES] += size;
    }
}

INLINE void sum_coordinates(Terms terms, bool squared, bool has_gaps, const float *coordinates,
                            float *bounds) {
    Floats sums[LEAF_ROWS / FLOAT_LANES] = {0};
    for (uint32_t i = 0; i < terms.count; i++, coordinates += LEAF_ROWS)
        add_coordinates(sums, terms.items[i], coordinates, squared, has_gaps);
    memcpy(bounds, sums, sizeof sums);
}

ROUTINE uint64_t bound_rows(Terms terms, const float *coordinates, float limit, float *bounds) {
    if (terms.squared && terms.has_gaps)
        sum_coordinates(terms, true, true, coordinates, bounds);
    else if (terms.squared)
        sum_coordinates(terms, true, false, coordinates, bounds);
    else if (terms.has_gaps)
        sum_coordinates(terms, false, true, coordinates, bounds);
    else
        sum_coordinates(terms, false, false, coordinates, bounds);
    return rows_within(bounds, limit);
}

typedef uint32_t Keys __attribute__((vector_size(sizeof(Floats))));

/* The top bit of a difference says which key is less. */
ROUTINE void rank_keys(const uint32_t *keys, uint32_t count, uint32_t *ranks) {
    for (size_t first = 0; first < count; first += (size_t)2 * FLOAT_LANES) {
        Keys own[2];
        Keys below[2] = {0};
        memcpy(own, keys + first, sizeof own);
        for (size_t other = 0; other < count; other++)
            for (size_t i = 0; i < 2; i++) below[i] += (keys[other] - own[i]) >> 31;
        memcpy(ranks + first, below, sizeof below);
    }
}

/* True distances */

/* Lanes hold different rows, so each row's terms are added in column order. */
INLINE void sum_rows(const Measure *measure, bool has_gaps, uint32_t attributes, const void *const *rows,
                     uint32_t count, double *sums) {
    const Measure held = *measure;
    for (uint32_t first = 0; first < count; first += DOUBLE_LANES) {
        Doubles sum = splat_double(0);
        for (uint32_t i = 0; i < attributes; i++) {
            Doubles apart = abs_doubles(gather_doubles(rows + first, i) - held.value[i]);
            Doubles term = held.weight[i] * apart / held.scale[i];
            if (has_gaps) term = max_doubles(term, min_doubles(term, splat_double(held.gap[i])));
            term = min_doubles(term, splat_double(held.cap[i]));
            if (held.squared) term *= term;
            sum += term;
        }
        memcpy(sums + first, &sum, sizeof sum);
    }
}

ROUTINE void sum_scalars(const Measure *measure, uint32_t attributes, const void *const *rows, uint32_t count,
                         double *sums) {
    if (measure->has_gaps)
        sum_rows(measure, true, attributes, rows, count, sums);
    else
        sum_rows(measure, false, attributes, rows, count, sums);
}

/*
 * Every kernel keeps the same PARTS partial sums of a vector and adds them in the same order. Adding them up
 * to check the limit costs about as much as one round of them, so it is done only every few rounds.
 */
enum { PARTS = 16, PART_VECTORS = PARTS / DOUBLE_LANES, PARTS_BETWEEN_CHECKS = 8 };

INLINE double add_parts(const Doubles *vectors) {
    double parts[PARTS];
    memcpy(parts, vectors, sizeof parts);
    for (size_t i = 0; i < 4; i++) parts[i] = (parts[i] + parts[i + 8]) + (parts[i + 4] + parts[i + 12]);
    return (parts[0] + parts[2]) + (parts[1] + parts[3]);
}

INLINE Doubles load_elements(const void *items, size_t at, bool doubles) {
    if (doubles) return load_doubles((const double *)items + at);
    return widen((const float *)items + at);
}

INLINE double element_at(const void *items, size_t at, bool doubles) {
    return doubles ? ((const double *)items)[at] : ((const float *)items)[at];
}

INLINE double sum_elements(const Measure *measure, Elements vector, bool doubles, double limit) {
    const Measure held = *measure;
    Doubles parts[PART_VECTORS] = {0};
    size_t at = 0;
    while (at + PARTS <= vector.count) {
        for (size_t part = 0; part < PART_VECTORS; part++, at += DOUBLE_LANES) {
            Doubles term = load_doubles(held.weight + at) *
                           (load_elements(vector.items, at, doubles) - load_doubles(held.value + at));
            if (held.squared)
                parts[part] += term * term;
            else
                parts[part] += abs_doubles(term);
        }
        if (at % ((size_t)PARTS * PARTS_BETWEEN_CHECKS) == 0 && add_parts(parts) > limit) return INFINITY;
    }
    double sum = add_parts(parts);
    for (; at < vector.count; at++) {
        double term = held.weight[at] * fabs(element_at(vector.items, at, doubles) - held.value[at]);
        sum += held.squared ? term * term : term;
    }
    return sum;
}

ROUTINE double sum_vector(const Measure *measure, Elements vector, double limit) {
    return vector.doubles ? sum_elements(measure, vector, true, limit)
                          : sum_elements(measure, vector, false, limit);
}

INLINE void multiply_elements(const double *query, Elements vector, bool doubles, double *products) {
    Doubles across[PART_VECTORS] = {0};
    Doubles own[PART_VECTORS] = {0};
    size_t at = 0;
    while (at + PARTS <= vector.count) {
        for (size_t part = 0; part < PART_VECTORS; part++, at += DOUBLE_LANES) {
            Doubles elements = load_elements(vector.items, at, doubles);
            across[part] += elements * load_doubles(query + at);
            own[part] += elements * elements;
        }
    }
    products[0] = add_parts(across);
    products[1] = add_parts(own);
    for (; at < vector.count; at++) {
        double element = element_at(vector.items, at, doubles);
        products[0] += element * query[at];
        products[1] += element * element;
    }
}

ROUTINE void multiply_vector(const double *query, Elements vector, double *products) {
    if (vector.doubles)
        multiply_elements(query, vector, true, products);
    else
        multiply_elements(query, vector, false, products);
}

/* Points */

enum { BLOCK_VECTORS = BLOCK_POINTS / FLOAT_LANES };

INLINE void add_dimension(Floats *sums, float at, const float *lanes, bool squared, bool has_gaps) {
    for (size_t part = 0; part < BLOCK_VECTORS; part++) {
        Floats term = load_floats(lanes + part * FLOAT_LANES) - at;
        if (squared)
            term *= term;
        else
            term = abs_floats(term);
        if (has_gaps) term = max_floats(term, splat_float(0));
        sums[part] += term;
    }
}

INLINE void measure_each_block(const Space *space, bool squared, bool has_gaps, const float *point,
                               const float *blocks, uint32_t count, float *sums) {
    const Space held = *space;
    for (; count; count--, blocks += (size_t)held.dimensions * BLOCK_POINTS, sums += BLOCK_POINTS) {
        /* Two chains of additions, so that neither waits long for its last. */
        Floats even[BLOCK_VECTORS] = {0};
        Floats odd[BLOCK_VECTORS] = {0};
        size_t i = 0;
        for (; i + 2 <= held.numeric; i += 2) {
            add_dimension(even, point[i], blocks + i * BLOCK_POINTS, squared, has_gaps);
            add_dimension(odd, point[i + 1], blocks + (i + 1) * BLOCK_POINTS, squared, has_gaps);
        }
        if (i < held.numeric) add_dimension(even, point[i], blocks + i * BLOCK_POINTS, squared, has_gaps);
        for (size_t part = 0; part < BLOCK_VECTORS; part++) {
            Floats sum = even[part] + odd[part];
            for (i = held.numeric; i < held.dimensions; i++) {
                Floats gap =
                    abs_floats(load_floats(blocks + i * BLOCK_POINTS + part * FLOAT_LANES) - point[i]);
                sum += min_floats(max_floats(gap, splat_float(0)), splat_float(1)) * held.penalties[i];
            }
            memcpy(sums + part * FLOAT_LANES, &sum, sizeof sum);
        }
    }
}

ROUTINE void measure_blocks(const Space *space, const float *point, const float *blocks, uint32_t count,
                            float *sums) {
    if (space->squared && !space->has_gaps)
        measure_each_block(space, true, false, point, blocks, count, sums);
    else
        measure_each_block(space, space->squared, true, point, blocks, count, sums);
}

ROUTINE float lower_and_sum(float *values, const float *ceilings, uint32_t blocks) {
    Floats sums[BLOCK_VECTORS] = {0};
    for (size_t at = 0; at < (size_t)blocks * BLOCK_POINTS;) {
        for (size_t part = 0; part < BLOCK_VECTORS; part++, at += FLOAT_LANES) {
            Floats lower = min_floats(load_floats(values + at), load_floats(ceilings + at));
            memcpy(values + at, &lower, sizeof lower);
            sums[part] += lower;
        }
    }
    float lanes[BLOCK_POINTS];
    memcpy(lanes, sums, sizeof lanes);
    for (size_t i = 0; i < 4; i++) lanes[i] = (lanes[i] + lanes[i + 8]) + (lanes[i + 4] + lanes[i + 12]);
    return (lanes[0] + lanes[2]) + (lanes[1] + lanes[3]);
}

ROUTINE void multiply_codes(const uint8_t *const *left, const uint8_t *const *right, uint32_t size,
                            int32_t *products) {
    for (size_t first = 0; first < CODE_TILE; first += PRODUCT_ROWS) {
        Products sums[PRODUCT_ROWS][CODE_TILE] = {0};
        for (size_t at = 0; at < size; at += PRODUCT_BYTES)
            for (size_t i = 0; i < PRODUCT_ROWS; i++)
                for (size_t j = 0; j < CODE_TILE; j++)
                    sums[i][j] = add_products(sums[i][j], left[first + i] + at, right[j] + at);
        for (size_t i = 0; i < PRODUCT_ROWS; i++) total_products(sums[i], products + (first + i) * CODE_TILE);
    }
}

static const Kernel loops = {
    .name = kernel_name,
    .fast_scan = fast_scan,
    .fill_table = fill_table,
    .bound_boxes = bound_boxes,
    .min_key = min_key,
    .keys_within = keys_within,
    .bound_rows = bound_rows,
    .rows_within = rows_within,
    .rank_keys = rank_keys,
    .sum_scalars = sum_scalars,
    .sum_vector = sum_vector,
    .multiply_vector = multiply_vector,
    .measure_blocks = measure_blocks,
    .lower_and_sum = lower_and_sum,
    .multiply_codes = multiply_codes,
};
