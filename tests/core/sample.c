#include "core/sample.h"

#include "cmm/build.h"
#include "cmm/format.h"
#include "cmm/place.h"
#include "cmm/validate.h"

#include <ctype.h>

static Status note_poll(Poller *poller, uint32_t microseconds) {
    Sample *sample = (Sample *)poller;
    sample->polls++;
    sample->polled_microseconds += microseconds;
    return STATUS_OK;
}

static Status count_rows(RowSource *source, uint32_t *rows) {
    const Sample *sample = (Sample *)source;
    *rows = 0;
    for (uint32_t i = 0; i < sample->capacity; i++) *rows += sample->present[i];
    return STATUS_OK;
}

static Status scan_rows(RowSource *source, RowVisitor *visit, void *context) {
    Sample *sample = (Sample *)source;
    sample->scans++;
    for (uint32_t i = 0; i < sample->capacity; i++)
        if (sample->present[i]) TRY(visit(context, sample_id(i), sample_row(sample, i)));
    return STATUS_OK;
}

static Status fetch_row(RowSource *source, int64_t id, void *row) {
    Sample *sample = (Sample *)source;
    uint32_t position = sample_position(id);
    if (position >= sample->capacity || !sample->present[position]) return STATUS_CORRUPT;
    sample->fetches++;
    memcpy(row, sample_row(sample, position), sample->layout.row_size);
    return STATUS_OK;
}

static double random_scalar(uint64_t *random, int shape) {
    double unit = random_fraction(random);
    uint32_t category = (uint32_t)(unit * 6);
    switch (shape) {
    case 's':
        return exp(30 * unit - 15);
    case 't':
        return floor(5 * unit);
    case 'k':
        return 1e18;
    case 'o':
        return 1e12 + unit;
    case 'b':
        return (random_below(random, 3) ? 0 : 1e7) + unit;
    case 'c':
        return (double)(category % 3 * 1000) * CATEGORY_SERIALS + category;
    case 'h':
        return (random_below(random, 2) ? 1 : -1) / (unit * unit + 1e-9);
    case 'e':
        return random_below(random, 400) ? unit : pow(-1e3, 1 + random_below(random, 9));
    case 'z':
        return random_below(random, 100) ? 0 : floor(5 * unit) - 1;
    default:
        return unit;
    }
}

// Half are in one town, and a few of those were typed with a digit too few.
static void random_place(uint64_t *random, int shape, double *degrees) {
    bool in_town = shape == 'q' || random_below(random, 2);
    degrees[0] = in_town ? 53.9 + random_fraction(random) / 10 : 180 * random_fraction(random) - 90;
    degrees[1] = in_town ? 179.9 + random_fraction(random) / 5 : 360 * random_fraction(random) - 180;
    if (!random_below(random, 300)) degrees[0] /= 10;
}

void sample_random_row(Sample *sample, void *row) {
    for (uint32_t c = 0; c < sample->layout.column_count; c++) {
        const Column *column = sample->layout.columns + c;
        void *values = (void *)row_at(&sample->layout, row, column->first);
        int shape = tolower(sample->shapes[c]);
        bool missing = isupper(sample->shapes[c]) && !random_below(&sample->random, 5);
        if (column->traits.place) random_place(&sample->random, shape, values);
        if (!column->traits.vector && (missing || !column->traits.place))
            *(double *)values = missing ? NAN : random_scalar(&sample->random, shape);
        for (uint32_t i = 0; column->traits.vector && i < column->width; i++) {
            double element = missing ? NAN : (random_fraction(&sample->random) - 0.3) / (1 + i % 9);
            if (column->traits.doubles)
                ((double *)values)[i] = element;
            else
                ((float *)values)[i] = (float)element;
        }
    }
    row_complete(&sample->layout, row);
}

static Column column_of(int shape) {
    bool vector = strchr("vwd", shape), place = strchr("pq", shape);
    return (Column){.traits = {.scaled = !vector && shape != 'c',
                               .by_equality = shape == 'c',
                               .place = place,
                               .vector = vector,
                               .doubles = shape == 'd'},
                    .width = place          ? PLACE_AXES
                             : !vector      ? 1
                             : shape == 'v' ? 12
                             : shape == 'd' ? 19
                                            : 70,
                    .weight = 1};
}

Sample *sample_create(Recipe recipe, uint64_t seed) {
    static const double weights[] = {0, 0.125, 1, 3, 1e-9, 40};
    Sample *sample = ALLOCATE(Sample, 1);
    *sample = (Sample){
        .source = {.poller = {note_poll}, .count = count_rows, .scan = scan_rows, .fetch = fetch_row},
        .layout = {.metric = metrics + recipe.metric,
                   .normalize = recipe.normalize,
                   .bins = recipe.bins ? recipe.bins : 20,
                   .column_count = (uint32_t)strlen(recipe.shapes)},
        .shapes = recipe.shapes,
        .random = seed,
        .capacity = recipe.rows + recipe.rows / 4 + 100};
    Layout *layout = &sample->layout;
    layout->columns = ALLOCATE(Column, layout->column_count);
    for (uint32_t c = 0; c < layout->column_count; c++) {
        layout->columns[c] = column_of(tolower(recipe.shapes[c]));
        if (recipe.weighted)
            layout->columns[c].weight = weights[random_below(&sample->random, COUNT(weights))];
    }
    if (recipe.weighted) layout->columns[0].weight += 1;
    layout_arrange(layout);
    sample->present = ALLOCATE(bool, sample->capacity);
    sample->rows = scratch_alloc(sample->capacity, layout->row_size);
    for (uint32_t i = 0; i < recipe.rows; i++) {
        sample->present[i] = true;
        sample_random_row(sample, sample_row(sample, i));
    }
    return sample;
}

Model *sample_build(Sample *sample, uint64_t budget) {
    Model *model = NULL;
    MUST(model_build(&sample->layout, &sample->source, budget, 1, &model));
    return model;
}

void sample_aim(Sample *sample, Probe *probe) {
    void *fresh = scratch_alloc(1, sample->layout.row_size);
    do {
        uint32_t position = random_below(&sample->random, sample->capacity);
        sample_random_row(sample, fresh);
        bool stored = sample->present[position] && random_below(&sample->random, 2);
        probe_aim_at_row(probe, stored ? sample_row(sample, position) : fresh);
    } while (!probe->present && probe->model->searchable_count);
}

double true_distance(const Probe *probe, const void *row) {
    const void *rows[ROW_BATCH] = {row};
    double distances[ROW_BATCH];
    probe_distances(probe, rows, 1, INFINITY, distances);
    return distances[0];
}

int compare_neighbors(const void *a, const void *b) {
    const Neighbor *left = a, *right = b;
    if (left->distance != right->distance) return left->distance < right->distance ? -1 : 1;
    return (left->id > right->id) - (left->id < right->id);
}

static bool is_wanted(const Request *request, const Neighbor *row) {
    return row->slot != request->skip && filter_passes(request->filter, row->slot) &&
           (!request->ids || (row->id >= request->ids->least && row->id <= request->ids->greatest)) &&
           row->distance <= request->radius &&
           (!request->after || compare_neighbors(request->after, row) < 0);
}

void expect_brute_force(Sample *sample, Searcher *searcher, const Request *request) {
    const Model *model = searcher->probe.model;
    const Nearest *nearest = &searcher->nearest;
    MUST(search(searcher, request));
    // Only rows up to the answer's last need sorting. If that is too near, too few are left to match it.
    double farthest = nearest->count == request->k ? nearest->items[nearest->count - 1].distance : INFINITY;
    Neighbor *expected = malloc((model->slot_count + 1) * sizeof *expected);
    size_t count = 0;
    for (uint32_t slot = 0; slot < model->slot_count; slot++) {
        if (!model_is_searchable(model, slot)) continue;
        int64_t id = model->ids[slot];
        Neighbor row = {true_distance(&searcher->probe, sample_row(sample, sample_position(id))), id, slot};
        if (row.distance <= farthest && is_wanted(request, &row)) expected[count++] = row;
    }
    qsort(expected, count, sizeof *expected, compare_neighbors);
    size_t same = 0;
    count = LESSER(count, request->k);
    while (same < LESSER(count, nearest->count) && !compare_neighbors(expected + same, nearest->items + same))
        same++;
    free(expected);
    REQUIRE(same == count && nearest->count == count, "%s, %s: of %zu rows and %zu expected, %zu match",
            sample->shapes, searcher->probe.kernel->name, nearest->count, count, same);
}

void expect_no_flaw(const Model *model) {
    const char *flaw = model_flaw(model);
    REQUIRE(!flaw, "%s", flaw);
}

typedef struct {
    Channel channel;
    Stored stored; // with no bytes, it only counts them
    size_t at;
} Tape;

static Status move_bytes(Channel *channel, void *bytes, size_t size) {
    Tape *tape = (Tape *)channel;
    if (tape->stored.bytes && size > tape->stored.size - tape->at) return STATUS_CORRUPT;
    if (tape->stored.bytes && channel->reading) memcpy(bytes, tape->stored.bytes + tape->at, size);
    if (tape->stored.bytes && !channel->reading) memcpy(tape->stored.bytes + tape->at, bytes, size);
    tape->at += size;
    return STATUS_OK;
}

Stored store_model(Model *model) {
    Tape tape = {.channel.move = move_bytes};
    MUST(format_write(model, &tape.channel));
    tape = (Tape){.channel.move = move_bytes, .stored = {ALLOCATE(uint8_t, tape.at), tape.at}};
    MUST(format_write(model, &tape.channel));
    return tape.stored;
}

Status load_model(const Layout *layout, Stored stored, Model **model) {
    Tape tape = {.channel = {.move = move_bytes, .reading = true}, .stored = stored};
    return format_read(layout, &tape.channel, FORMAT_VERSION, stored.size, model);
}
