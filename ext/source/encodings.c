#include "source/encodings.h"

#include <math.h>
#include <stdlib.h>

/* In 32-bit words: fewer show nothing for sure, and more add nothing. */
enum { FEWEST_WORDS = 16, SAMPLED_WORDS = 4096 };

/* Measurements and embeddings lie within this many powers of two of 1. */
enum { USUAL_EXPONENT = 40 };

/* Of the words that are not zero. */
typedef struct Evidence {
    size_t size; /* of a vector, in bytes */
    int64_t words_read;
    int64_t words[2], unusual[2]; /* at even and odd places */
    int64_t tiny;
    double exponents, squared_exponents;
    int64_t half_pairs, half_exponent_gaps; /* of words whose halves are both not zero */
    bool half_not_finite;
} Evidence;

static void weigh_word(Evidence *evidence, uint32_t word, size_t parity) {
    enum { NOT_FINITE_HALF = 31 };
    if (!(word << 1)) return;
    int exponent = (int)(word >> 23 & 0xff) - 127;
    evidence->words[parity]++;
    evidence->unusual[parity] += abs(exponent) > USUAL_EXPONENT;
    evidence->tiny += exponent < -USUAL_EXPONENT;
    evidence->exponents += exponent;
    evidence->squared_exponents += exponent * exponent;
    int low = (int)(word >> 10 & 31);
    int high = (int)(word >> 26 & 31);
    evidence->half_not_finite |= low == NOT_FINITE_HALF || high == NOT_FINITE_HALF;
    if (!low || !high) return;
    evidence->half_pairs++;
    evidence->half_exponent_gaps += abs(low - high);
}

static Status weigh_vector(void *context, sqlite3_stmt *row) {
    Evidence *evidence = context;
    Cell cell;
    TRY(cell_of_column(row, 1, &cell));
    if (cell.type != SQLITE_BLOB || cell.text.size != evidence->size) return SQLITE_OK;
    for (size_t i = 0; i < cell.text.size / sizeof(uint32_t); i++, evidence->words_read++) {
        uint32_t word = 0;
        memcpy(&word, cell.text.bytes + i * sizeof word, sizeof word);
        weigh_word(evidence, word, i % 2);
    }
    return evidence->words_read >= SAMPLED_WORDS ? STATUS_STOP : SQLITE_OK;
}

/*
 * A double's upper word reads as a usual float. Its lower word is the end of its fraction: noise, or zero if
 * the numbers are round. Whole float32 values beside a column of zeros have far more varied exponents.
 */
static bool looks_like_float64(const Evidence *evidence, double variance) {
    if (evidence->size % sizeof(double) || evidence->unusual[1] || 2 * evidence->words[1] < FEWEST_WORDS)
        return false;
    return evidence->words[0] ? 4 * evidence->unusual[0] > evidence->words[0]
                              : evidence->size > sizeof(double) && variance < 1;
}

/*
 * Two float16s have like exponents, where a float32's lower half is noise, 8 apart on average. Read as one
 * float32, their exponent is multiplied by 8, and so is either wide or unusual.
 */
static bool looks_like_float16(const Evidence *evidence, double mean, double variance) {
    enum { LIKE_EXPONENTS = 4, WIDE_DEVIATION = 4 };
    return !evidence->half_not_finite && evidence->half_pairs >= FEWEST_WORDS &&
           evidence->half_exponent_gaps < LIKE_EXPONENTS * evidence->half_pairs &&
           (variance > WIDE_DEVIATION * WIDE_DEVIATION || fabs(mean) > USUAL_EXPONENT);
}

/* A signed byte, as an exponent, is as often tiny as huge: each about a third of the time or more. */
static bool looks_like_int8(const Evidence *evidence, int64_t words) {
    int64_t huge = evidence->unusual[0] + evidence->unusual[1] - evidence->tiny;
    return words >= FEWEST_WORDS && 5 * LESSER(evidence->tiny, huge) > words;
}

static const char *likely_type(const Evidence *evidence) {
    int64_t words = evidence->words[0] + evidence->words[1];
    if (!words) return NULL;
    double mean = evidence->exponents / (double)words;
    double variance = evidence->squared_exponents / (double)words - mean * mean;
    if (looks_like_float64(evidence, variance)) return "float64";
    if (looks_like_float16(evidence, mean, variance)) return "float16";
    return looks_like_int8(evidence, words) ? "int8" : NULL;
}

static Status check_field(Source *source, const Field *field, const TableColumn *column) {
    Evidence evidence = {.size = field->shape.width * sizeof(float)};
    TRY(source_each_value(source, field->name, weigh_vector, &evidence));
    if (evidence.words_read && blob_may_be_a_number(evidence.size) && column_has_numeric_type(column))
        return REFUSE(source->host,
                      "aura_knn: column \"%w\" is declared %s but holds BLOBs of %d bytes, as Python stores "
                      "NumPy numbers; "
                      "convert them with int() or float(). If they are vectors, say types=(\"%w\"=float32)",
                      field->name, column->type, (int)evidence.size, field->name);
    const char *type = likely_type(&evidence);
    if (!type) return SQLITE_OK;
    return REFUSE(source->host,
                  "aura_knn: the BLOBs of column \"%w\" look like %s values; say types=(\"%w\"=%s), or if "
                  "they really are "
                  "float32, types=(\"%w\"=float32)",
                  field->name, type, field->name, type, field->name);
}

Status source_check_encodings(Source *source, const Table *table) {
    for (const Field *field = source->fields.items; field < source->fields.items + source->fields.count;
         field++)
        if (field->shape.kind == kinds + KIND_FLOAT32 &&
            !list_find(&source->reader.options.types, field->original))
            TRY(check_field(source, field, table_column(table, field->name)));
    return SQLITE_OK;
}
