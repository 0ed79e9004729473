/* clang-format off */
/*
 * A freshly built model as bytes. Numbers are little-endian, floats are IEEE 754, and nothing is padded.
 *
 *   u32 rows
 *   u32 attributes
 *   u32 bins
 *   u64 unused                 written as 0 and ignored; older files have a fingerprint of the rows here
 *   u32 axes[A]                the attributes that boxes cover; A = min(attributes, 64)
 *
 *   for each attribute:
 *     f64 origin, per_unit     coordinate = (value - origin) * per_unit
 *     f64 low, high            its extremes; low > high if it has no values
 *     u32 low_slot, high_slot  the rows that hold them
 *     f64 deviation            absent for a vector's attributes; 0 unless normalize=zscore
 *     u32 B                    its bins, from 1 to `bins`
 *     f32 cuts[B]              each bin's greatest coordinate; the last is infinity
 *     f32 lows[C]              each code's least coordinate; C = min(B, 63), and code C means missing
 *     f32 highs[C]             each code's greatest
 *
 *   i64 least rowid
 *   u8  S                      bytes in a rowid's offset from that, from 1 to 8
 *
 *   for each leaf, of R = 64 rows (the last may have fewer):
 *     u8  offsets[R][S]
 *     f32 box[A][2]            an axis's low and high, then the next axis's
 *     u8  codes[attributes][64]
 *
 *   the rest is not in format 1:
 *
 *   u32 missing[columns]       rows with no value
 *   for each attribute but a vector's:
 *     u32 counts[C + 1]        rows under each code
 *   for each attribute but a category's, or a vector's that is the only column (cmm/profile.h):
 *     f64 sums[8]              the members of Sums, in order
 *     f64 mean, deviation      of its tame values; NaN if they have not been needed
 *     for its low side and then its high side, with values negated at the low:
 *       f64 window, edge
 *       u32 depth, ties, L
 *       f64 value, u32 slot    L times, by ascending value
 *
 * An empty range or box has a low of infinity and a high of minus infinity. Boxes above the leaves are not
 * stored.
 */
/* clang-format on */
#ifndef AURAKNN_FORMAT_H
#define AURAKNN_FORMAT_H

#include "cmm/channel.h"
#include "cmm/model.h"

enum { FORMAT_VERSION = 2 };

/* The model is settled, and has had no row added or removed since it was built or read. */
Status format_write(Model *model, Channel *channel);

/*
 * `size` is how many bytes there are at most, so that a false row count cannot claim memory. Any model that
 * it returns is safe to search, but only `model_audit` can tell whether it describes the source.
 */
Status format_read(const Layout *layout, Channel *channel, uint32_t version, uint64_t size, Model **model);

#endif
