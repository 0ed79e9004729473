#include "source/names.h"

/* Longer than any word listed here. */
enum { LONGEST_SQUEEZED = 32 };

/* Without the marks that join words, so that "row_names" and "Row Names" are one. Empty if too long. */
static Text squeezed(const char *name, char *letters) {
    size_t size = 0;
    for (Text rest = text_trimmed(text_from(name)); rest.size; rest.size--, rest.bytes++) {
        if (size == LONGEST_SQUEEZED) return text_from("");
        if (!strchr("_ .-", *rest.bytes)) letters[size++] = *rest.bytes;
    }
    return (Text){letters, size};
}

static bool ends_in(Text text, const char *const *words) {
    for (size_t start = 0; start < text.size; start++)
        if (find_word(words, (Text){text.bytes + start, text.size - start}) >= 0) return true;
    return false;
}

/* With no mark or capital before "id", only the noun tells "userid" from "humid" and "lipid". */
static bool names_a_thing(Text stem) {
    static const char *const things[] = {
        "account",     "agent",       "album",     "app",      "article",   "artist",   "author",
        "book",        "booking",     "business",  "car",      "card",      "case",     "category",
        "city",        "claim",       "class",     "client",   "comment",   "company",  "contact",
        "country",     "course",      "cust",      "customer", "dept",      "device",   "doc",
        "document",    "driver",      "emp",       "employee", "event",     "file",     "game",
        "group",       "host",        "hotel",     "house",    "household", "image",    "invoice",
        "item",        "job",         "listing",   "loan",     "location",  "match",    "member",
        "message",     "movie",       "node",      "object",   "order",     "owner",    "page",
        "parent",      "participant", "passenger", "patient",  "payment",   "person",   "photo",
        "player",      "policy",      "post",      "product",  "project",   "property", "record",
        "region",      "respondent",  "review",    "sample",   "school",    "seller",   "sensor",
        "session",     "shop",        "site",      "song",     "station",   "store",    "student",
        "subject",     "supplier",    "task",      "team",     "tenant",    "ticket",   "track",
        "transaction", "trip",        "tweet",     "unique",   "user",      "vehicle",  "vendor",
        "video",       "visit",       "visitor",   NULL};
    return ends_in(stem, things);
}

static bool is_key_name(const char *name) {
    static const char *const keys[] = {"id",   "index", "rowid", "_rowid_", "uid",
                                       "uuid", "guid",  "?",     "",        NULL};
    Text text = text_trimmed(text_from(name));
    if (find_word(keys, text) >= 0 || sqlite3_strglob("Unnamed: [0-9]*", name) == 0) return true;
    if (text.size < 3) return false;
    const char *end = text.bytes + text.size - 2;
    char before = end[-1];
    bool after_word = (before >= 'a' && before <= 'z') || (before >= '0' && before <= '9') || (before & 0x80);
    return sqlite3_strnicmp(end, "id", 2) == 0 &&
           (strchr("_ .-", before) || (end[0] == 'I' && (after_word || end[1] == 'd')) ||
            names_a_thing((Text){text.bytes, text.size - 2}));
}

const char *name_reason_to_skip(const char *name) {
    static const char *const counters[] = {"rownumber", "rownum",   "rowno", "rownames",
                                           "rowname",   "rowindex", NULL};
    static const char *const postcodes[] = {"zip",        "zipcode", "zip5", "postcode",
                                            "postalcode", "pincode", NULL};
    char letters[LONGEST_SQUEEZED];
    Text word = squeezed(name, letters);
    if (is_key_name(name)) return "its name suggests a key";
    if (find_word(counters, word) >= 0) return "its name suggests a row counter";
    /* "zip" also ends "gzip", so it must be a word of its own. */
    bool postcode = find_word(postcodes, word) >= 0 || ends_in(word, postcodes + 1) ||
                    sqlite3_strlike("%\\_zip", name, '\\') == 0;
    return postcode ? "its name suggests a postcode" : NULL;
}

bool name_may_count_rows(const char *name) {
    static const char *const words[] = {"#",   "no",   "nr",   "row",    "idx",      "obs",
                                        "sno", "slno", "srno", "serial", "serialno", NULL};
    char letters[LONGEST_SQUEEZED];
    return find_word(words, squeezed(name, letters)) >= 0;
}
