#include "source/arrange.h"

#include "cmm/place.h"

#include <stdlib.h>

static bool is_longitude(const Field *field) {
    return field->shape.kind == kinds + KIND_LONGITUDE;
}

static double field_weight(const Source *source, const Field *field) {
    /* A mismatch counts 1, and two typical numbers lie about a quarter of their range apart. */
    const double detected_category_weight = 0.25;
    const Options *options = &source->reader.options;
    const Kind *kind = field->shape.kind;
    const Item *given = list_find(&options->weights, field->original);
    if (!given && kind && kind->traits.place)
        given = list_find(&options->weights, source->fields.items[field->shape.partner].original);
    /* Weighting the only vector changes no angle. */
    if (given) return options->metric->unit_vectors ? 1 : given->number;
    bool by_range = options->normalize == NORMALIZE_ROBUST || options->normalize == NORMALIZE_RANGE;
    bool detected_category =
        kind && kind->traits.by_equality && !list_has(&options->categorical, field->original);
    return by_range && detected_category ? detected_category_weight : 1;
}

static Column field_column(const Source *source, size_t field) {
    Shape shape = source_shape(source, field);
    return (Column){.traits = shape.kind->traits,
                    .width = shape.kind->traits.place ? PLACE_AXES : shape.width,
                    .weight = field_weight(source, source->fields.items + field)};
}

/* A longitude is read into the attribute after its latitude's. */
static void locate_fields(Source *source) {
    source->query_length = 0;
    for (size_t i = 0; i < source->fields.count; i++) {
        Field *field = source->fields.items + i;
        if (is_longitude(field)) field->column = source->fields.items[field->shape.partner].column;
        field->attribute = source->layout.columns[field->column].first + is_longitude(field);
        source->query_length += source_shape(source, i).width;
    }
}

Status source_arrange(Source *source) {
    const Options *options = &source->reader.options;
    Layout *layout = &source->layout;
    forget_statement(&source->fetch);
    free(layout->columns);
    free(source->column_fields);
    *layout = (Layout){.metric = options->metric, .normalize = options->normalize, .bins = options->bins};
    layout->columns = calloc(source->fields.count + 1, sizeof(Column));
    source->column_fields = calloc(source->fields.count + 1, sizeof(uint32_t));
    if (!layout->columns || !source->column_fields) return SQLITE_NOMEM;
    uint64_t attributes = 0;
    for (uint32_t i = 0; i < source->fields.count; i++) {
        Field *field = source->fields.items + i;
        TRY(field_find_markers(field, options));
        /* Format 1 stored every scalar as a number. */
        if (list_has(&options->categorical, field->original) &&
            field->shape.kind != kinds + KIND_CATEGORY_WITH_GAPS)
            field->shape = shape_of(KIND_CATEGORY, 1);
        if (is_longitude(field)) continue;
        field->column = layout->column_count++;
        source->column_fields[field->column] = i;
        layout->columns[field->column] = field_column(source, i);
        attributes += layout->columns[field->column].width;
    }
    if (attributes > MAX_ATTRIBUTES)
        return REFUSE(source->host, "aura_knn: %lld attributes are more than the limit of %d",
                      (long long)attributes, MAX_ATTRIBUTES);
    if (source->fields.count > source_most_columns(source))
        return REFUSE(
            source->host,
            "aura_knn: %lld columns are more than the limit of %lld, which is one under SQLite's own; "
            "name some in exclude=(...)",
            (long long)source->fields.count, (long long)source_most_columns(source));
    layout_arrange(layout);
    locate_fields(source);
    if (layout->metric->unit_vectors && (layout->column_count != 1 || layout->ranked))
        return REFUSE(source->host, "aura_knn: metric=cosine needs an index of one vector column, as in "
                                    "columns=embedding");
    free(source->row);
    source->row = calloc(1, layout->row_size);
    return source->row ? SQLITE_OK : SQLITE_NOMEM;
}

void append_column_name(sqlite3_str *json, const Source *source, uint32_t column) {
    const Field *field = source->fields.items + source->column_fields[column];
    sqlite3_str_appendall(json, "\"");
    append_json_escaped(json, field->name);
    if (source->layout.columns[column].traits.place) {
        sqlite3_str_appendall(json, ",");
        append_json_escaped(json, source->fields.items[field->shape.partner].name);
    }
    sqlite3_str_appendall(json, "\"");
}
