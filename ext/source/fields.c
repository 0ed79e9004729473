#include "source/fields.h"

#include "base/memory.h"

Status fields_add(Fields *fields, const char *name, const char *original) {
    TRY(RESERVE(fields->items, fields->capacity, fields->count + 1));
    Field field = {.name = sqlite3_mprintf("%s", name), .original = sqlite3_mprintf("%s", original)};
    if (field.name && field.original) {
        fields->items[fields->count++] = field;
        return SQLITE_OK;
    }
    sqlite3_free(field.name);
    sqlite3_free(field.original);
    return SQLITE_NOMEM;
}

void fields_free(Fields *fields) {
    for (size_t i = 0; i < fields->count; i++) {
        sqlite3_free(fields->items[i].name);
        sqlite3_free(fields->items[i].original);
        free(fields->items[i].markers);
    }
    free(fields->items);
    *fields = (Fields){0};
}

Field *fields_find(const Fields *fields, const char *original) {
    Field *found = NULL;
    for (size_t i = 0; i < fields->count; i++) {
        if (sqlite3_stricmp(original, fields->items[i].original) == 0) return fields->items + i;
        if (name_matches(original, fields->items[i].original)) found = fields->items + i;
    }
    return found;
}

Status field_find_markers(Field *field, const Options *options) {
    if (field->markers || !options->missing.count) return SQLITE_OK;
    field->markers = calloc(options->missing.count, sizeof(const Item *));
    if (!field->markers) return SQLITE_NOMEM;
    for (size_t i = 0; i < options->missing.count; i++) {
        const Item *item = options->missing.items + i;
        if (!item->name || name_matches(item->name, field->original))
            field->markers[field->marker_count++] = item;
    }
    return SQLITE_OK;
}

bool fields_pass_shapes(const Fields *from, Fields *to) {
    if (from->count != to->count) return false;
    for (size_t i = 0; i < from->count; i++)
        if (strcmp(from->items[i].original, to->items[i].original) != 0) return false;
    for (size_t i = 0; i < from->count; i++) {
        to->items[i].shape = from->items[i].shape;
        to->items[i].bad = from->items[i].bad;
    }
    return true;
}

size_t fields_undecided(const Fields *fields) {
    size_t count = 0;
    for (size_t i = 0; i < fields->count; i++) count += !fields->items[i].shape.kind;
    return count;
}
