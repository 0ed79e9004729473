#include "source/shapes.h"

#include "source/dates.h"

#include <math.h>

/* So many that a few strays cannot outvote the rest, and few enough to cost nothing. */
enum { SAMPLED_VALUES = 100 };

Status source_check_types(Source *source) {
    const Options *options = &source->reader.options;
    for (size_t i = 0; i < options->types.count; i++) {
        const Item *type = options->types.items + i;
        const Kind *kind = kind_named(type->value);
        if (!kind || !kind->declarable)
            return REFUSE(source->host,
                          "aura_knn: unknown type \"%!.60w\" in types; the types are number, log, date, "
                          "float32, float16, float64, int8 and json",
                          type->value);
        if (!kind->traits.vector && !isnan(type->number))
            return REFUSE(source->host, "aura_knn: in types, only a vector has a length, and %s is none",
                          kind->name);
        if (list_has(&options->categorical, type->name) || list_has(&options->geo, type->name))
            return REFUSE(source->host, "aura_knn: column \"%w\" is named in both types and %s", type->name,
                          list_has(&options->geo, type->name) ? "geo" : "categorical");
    }
    return SQLITE_OK;
}

typedef struct Poll {
    Reader *reader;
    const Field *field;
    const Kind *declared;
    Shape votes[SAMPLED_VALUES];
    size_t count;
} Poll;

static Status recognise(const Poll *poll, Cell *cell, Shape *shape) {
    for (const Kind *kind = kinds; kind < kinds + KIND_COUNT; kind++) {
        if (poll->declared ? kind != poll->declared : !kind->guessed) continue;
        TRY(kind->recognise(poll->reader, poll->field, cell, &shape->width));
        shape->kind = kind;
        if (shape->width) return SQLITE_OK;
    }
    if (poll->declared || cell->type != SQLITE_TEXT || cell_is_missing(poll->field, cell) ||
        text_looks_numeric(cell->text))
        return SQLITE_OK;
    /* A date that SQLite cannot read is best explained as one. */
    if (text_looks_like_date(cell->text))
        *shape = shape_of(KIND_DATE, 1);
    else if (poll->reader->options.categorical.star)
        *shape = shape_of(KIND_CATEGORY, 1);
    return SQLITE_OK;
}

static Status take_vote(void *context, sqlite3_stmt *row) {
    Poll *poll = context;
    Cell cell;
    Shape shape = {0};
    TRY(cell_of_column(row, 1, &cell));
    TRY(recognise(poll, &cell, &shape));
    if (shape.width) poll->votes[poll->count++] = shape;
    return poll->count == SAMPLED_VALUES ? STATUS_STOP : SQLITE_OK;
}

/* Of shapes with equal votes, the first. */
static Shape commonest(const Poll *poll) {
    Shape best = {0};
    size_t most = 0;
    for (const Shape *shape = poll->votes; shape + most < poll->votes + poll->count; shape++) {
        size_t votes = 0;
        for (const Shape *other = shape; other < poll->votes + poll->count; other++)
            votes += other->kind == shape->kind && other->width == shape->width;
        if (votes > most) best = *shape;
        most = GREATER(most, votes);
    }
    return best;
}

static Status discover_shape(Source *source, Field *field) {
    const Options *options = &source->reader.options;
    const Item *type = list_find(&options->types, field->original);
    Poll poll = {
        .reader = &source->reader, .field = field, .declared = type ? kind_named(type->value) : NULL};
    if (poll.declared && !(poll.declared->traits.vector && isnan(type->number))) {
        field->shape =
            (Shape){.kind = poll.declared, .width = isnan(type->number) ? 1 : (uint32_t)type->number};
        return SQLITE_OK;
    }
    TRY(field_find_markers(field, options));
    TRY(source_each_value(source, field->name, take_vote, &poll));
    field->shape = commonest(&poll);
    if (!field->shape.kind && !options_name_column(options, field->original))
        field->shape = shape_of(KIND_NUMBER, 1);
    return SQLITE_OK;
}

Status source_discover_shapes(Source *source) {
    for (size_t i = 0; i < source->fields.count; i++) {
        Field *field = source->fields.items + i;
        if (field->shape.kind) continue;
        if (list_has(&source->reader.options.categorical, field->original))
            field->shape = shape_of(KIND_CATEGORY, 1);
        else
            TRY(discover_shape(source, field));
    }
    return SQLITE_OK;
}
