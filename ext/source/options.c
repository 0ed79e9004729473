#include "source/options.h"

#include "base/memory.h"
#include "host/tokens.h"

#include <math.h>

/* The most that have a code each, beside the one for missing values. Fewer are no faster. */
enum { DEFAULT_BINS = 63 };

typedef enum {
    OPTION_COLUMNS,
    OPTION_EXCLUDE,
    OPTION_CATEGORICAL,
    OPTION_GEO,
    OPTION_WEIGHTS,
    OPTION_TYPES,
    OPTION_MISSING,
    OPTION_BINS,
    OPTION_NORMALIZE,
    OPTION_METRIC,
    OPTION_DECIMAL,
    OPTION_THOUSANDS,
    OPTION_COUNT
} Option;

static const char *const option_names[] = {"columns", "exclude",   "categorical", "geo",       "weights",
                                           "types",   "missing",   "bins",        "normalize", "metric",
                                           "decimal", "thousands", NULL};
static const char *const option_forms[] = {
    "a list of column names, as in columns=(a, \"b c\")",
    "a list of column names, as in exclude=(a, \"b c\")",
    "a list of column names, as in categorical=(a, \"b c\")",
    "none, or a latitude's column and then a longitude's for each place, as in geo=(lat, lon)",
    "a list of column=number, each from 0 to 1e150, as in weights=(a=2, b=0.5)",
    "a list of column=type, as in types=(price=log, sold=date, e=float32[384])",
    "a list of values or column=value, as in missing=(-200, 'none', glucose=0)",
    "a whole number from 2 to 1024",
    "robust, range, zscore or none",
    "l2, l1 or cosine",
    "'.' or ','",
    "one character that is no digit, letter or sign, such as ',', '.' or ' '",
};
const char *const normalize_names[] = {"robust", "range", "zscore", "none", NULL};

bool list_has(const List *list, const char *name) {
    for (size_t i = 0; i < list->count; i++)
        if (name_matches(list->items[i].value, name)) return true;
    return false;
}

const Item *list_find(const List *list, const char *name) {
    for (size_t i = list->count; i--;)
        if (name_matches(list->items[i].name, name)) return list->items + i;
    return NULL;
}

bool options_name_column(const Options *options, const char *name) {
    return list_has(&options->columns, name) || list_has(&options->categorical, name) ||
           list_has(&options->geo, name) || list_find(&options->types, name);
}

static void list_free(List *list) {
    for (size_t i = 0; i < list->count; i++) {
        sqlite3_free(list->items[i].name);
        sqlite3_free(list->items[i].value);
    }
    free(list->items);
    *list = (List){0};
}

void options_free(Options *options) {
    List *lists[] = {&options->columns, &options->exclude, &options->categorical, &options->geo,
                     &options->weights, &options->types,   &options->missing};
    for (size_t i = 0; i < COUNT_OF(lists); i++) list_free(lists[i]);
    sqlite3_free(options->schema);
    sqlite3_free(options->source);
    *options = (Options){0};
}

static Status take_value(Tokens *tokens, Item *item) {
    item->quoted = tokens->kind == TOKEN_QUOTED;
    return tokens_on_name(tokens) ? tokens_take(tokens, &item->value) : STATUS_UNREADABLE;
}

/* The [384] after a type, which is one token, as a quoted name would be. */
static Status take_length(Tokens *tokens, Item *item) {
    if (tokens->kind != TOKEN_QUOTED || *tokens->start != '[') return SQLITE_OK;
    char *end = NULL;
    long length = strtol(tokens->start + 1, &end, 10);
    if (end + 1 != tokens->end || length < 1 || length > MAX_ATTRIBUTES) return STATUS_UNREADABLE;
    item->number = (double)length;
    tokens_advance(tokens);
    return SQLITE_OK;
}

/* Gives STATUS_UNREADABLE for anything but one item, or several in brackets. */
static Status parse_list(Tokens *tokens, Option option, List *list) {
    bool bracketed = tokens_accept(tokens, "(");
    do {
        if ((option == OPTION_COLUMNS || option == OPTION_CATEGORICAL) && !list->star &&
            tokens_accept(tokens, "*")) {
            list->star = true;
            list->star_at = list->count;
            continue;
        }
        TRY(RESERVE(list->items, list->capacity, list->count + 1));
        Item *item = list->items + list->count++;
        *item = (Item){.number = NAN};
        TRY(take_value(tokens, item));
        if (!tokens_accept(tokens, "=")) continue;
        item->name = item->value;
        item->value = NULL;
        TRY(take_value(tokens, item));
        if (option == OPTION_TYPES) TRY(take_length(tokens, item));
    } while (bracketed && tokens_accept(tokens, ","));
    return (!bracketed || tokens_accept(tokens, ")")) && tokens->kind == TOKEN_END ? SQLITE_OK
                                                                                   : STATUS_UNREADABLE;
}

static Status read_item_numbers(Parser *parser, Notation notation, List *list) {
    for (Item *item = list->items; item && item < list->items + list->count; item++) {
        Cell cell = cell_of_text(item->value);
        TRY(cell_convert(parser, item->quoted ? notation : PLAIN_NOTATION, &cell));
        static const char *const infinities[] = {"inf", "infinity", "-inf", "-infinity", NULL};
        if (cell_is_number(&cell))
            item->number = cell.number;
        else if (find_word(infinities, cell.text) >= 0)
            item->number = *cell.text.bytes == '-' ? -INFINITY : INFINITY;
    }
    return SQLITE_OK;
}

static bool items_fit(Option option, const List *list) {
    for (size_t i = 0; i < list->count && option != OPTION_MISSING; i++) {
        const Item *item = list->items + i;
        if ((item->name != NULL) != (option == OPTION_WEIGHTS || option == OPTION_TYPES)) return false;
        if (option == OPTION_WEIGHTS && !(item->number >= 0 && item->number <= MAX_MAGNITUDE)) return false;
    }
    if (option == OPTION_GEO) return list->count % 2 == 0 || (list->count == 1 && list_has(list, "none"));
    return option <= OPTION_MISSING || list->count == 1;
}

static bool is_separator(const char *text) {
    size_t size = strlen(text);
    unsigned char first = (unsigned char)text[0];
    if (first < 0x80) return size == 1 && strchr(",.' _", first);
    return size == (first < 0xe0 ? 2U : 3U);
}

static bool set_single(Options *options, Option option, const Item *item) {
    Text word = text_from(item->value);
    switch (option) {
    case OPTION_BINS:
        if (!(item->number >= MIN_BINS && item->number <= MAX_BINS)) return false;
        options->bins = (uint32_t)item->number;
        return options->bins == item->number;
    case OPTION_NORMALIZE:
        options->normalize = (Normalize)GREATER(find_word(normalize_names, word), 0);
        return text_equals(word, normalize_names[options->normalize]);
    case OPTION_METRIC:
        options->metric = metrics;
        while (options->metric->name && !text_equals(word, options->metric->name)) options->metric++;
        return options->metric->name;
    case OPTION_DECIMAL:
        options->notation.decimal = item->value[0];
        return text_equals(word, ".") || text_equals(word, ",");
    default:
        if (!is_separator(item->value)) return false;
        memcpy(options->notation.thousands, word.bytes, word.size + 1);
        return true;
    }
}

static Status parse_value(Options *options, Parser *parser, Option option, Tokens *tokens) {
    List single = {0};
    List *lists[] = {&options->columns, &options->exclude, &options->categorical, &options->geo,
                     &options->weights, &options->types,   &options->missing};
    List *list = option <= OPTION_MISSING ? lists[option] : &single;
    Status status = parse_list(tokens, option, list);
    if (!status && (option == OPTION_WEIGHTS || option == OPTION_BINS))
        status = read_item_numbers(parser, PLAIN_NOTATION, list);
    if (!status &&
        !(items_fit(option, list) && (list != &single || set_single(options, option, single.items))))
        status = STATUS_UNREADABLE;
    list_free(&single);
    return status;
}

static Status parse_option(Options *options, Host *host, Parser *parser, const char *argument, bool *given) {
    Tokens tokens = tokens_open(argument, "(),=");
    size_t quote = tokens.kind == TOKEN_QUOTED;
    Text name = {tokens.start + quote, (size_t)(tokens.end - tokens.start) - 2 * quote};
    int option = find_word(option_names, name);
    tokens_advance(&tokens);
    if (option < 0)
        return REFUSE(
            host,
            "aura_knn: unknown option \"%.*s\"; the options are columns, exclude, categorical, types, geo, "
            "bins, normalize, "
            "weights, metric, missing, decimal and thousands, and a list goes in brackets: columns=(a, b)",
            text_shown(name), name.bytes);
    if (given[option]) return REFUSE(host, "aura_knn: the option %s is given twice", option_names[option]);
    given[option] = true;
    Status status = tokens_accept(&tokens, "=") ? parse_value(options, parser, (Option)option, &tokens)
                                                : STATUS_UNREADABLE;
    if (status != STATUS_UNREADABLE) return status;
    return REFUSE(host, "aura_knn: cannot use %!.200s; %s must be %s", argument, option_names[option],
                  option_forms[option]);
}

static Status parse_source(Options *options, Host *host, const char *argument) {
    Tokens tokens = tokens_open(argument, "(),=.");
    if (tokens_on_name(&tokens)) TRY(tokens_take(&tokens, &options->source));
    if (tokens_accept(&tokens, ".")) {
        options->schema = options->source;
        options->source = NULL;
        if (tokens_on_name(&tokens)) TRY(tokens_take(&tokens, &options->source));
    }
    if (options->source && tokens.kind == TOKEN_END) return SQLITE_OK;
    return REFUSE(
        host,
        "aura_knn: the first argument must name the source table, as in aura_knn(records, bins=20)%s%!.200s",
        *argument ? "; found " : "", argument);
}

Status options_parse(Options *options, Host *host, Parser *parser, int count, char *const *arguments) {
    *options = (Options){.bins = DEFAULT_BINS, .metric = metrics, .notation = PLAIN_NOTATION};
    TRY(parse_source(options, host, count ? arguments[0] : ""));
    bool given[OPTION_COUNT] = {false};
    for (int i = 1; i < count; i++) TRY(parse_option(options, host, parser, arguments[i], given));
    options->no_places = options->geo.count == 1;
    if (options->no_places) list_free(&options->geo);
    if (options->notation.thousands[0] == options->notation.decimal)
        return REFUSE(host, "aura_knn: decimal and thousands must differ, as in decimal=',', thousands='.'");
    return read_item_numbers(parser, options->notation, &options->missing);
}
