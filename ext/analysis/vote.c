#include "analysis/vote.h"

#include "base/bits.h"
#include "base/hash.h"
#include "base/memory.h"

/* Most votes are among a handful of labels, and never outgrow this. */
enum { FIRST_TABLE_SIZE = 32 };

static uint32_t *table_place(const Vote *vote, uint32_t label) {
    uint32_t at = hash_below(hash_word(label), vote->table_size);
    while (vote->table[at] && vote->labels[vote->table[at] - 1].nearest.label != label)
        at = (at + 1) & (vote->table_size - 1);
    return vote->table + at;
}

static Status grow_table(Vote *vote) {
    uint32_t size = GREATER(2 * vote->table_size, (uint32_t)FIRST_TABLE_SIZE);
    uint32_t *table = calloc(size, sizeof *table);
    if (!table) return STATUS_NO_MEMORY;
    free(vote->table);
    vote->table = table;
    vote->table_size = size;
    for (uint32_t i = 0; i < vote->count; i++) *table_place(vote, vote->labels[i].nearest.label) = i + 1;
    return STATUS_OK;
}

Status vote_cast(Vote *vote, Ballot ballot, const Support **support) {
    if (2 * vote->count >= vote->table_size) TRY(grow_table(vote));
    uint32_t *place = table_place(vote, ballot.label);
    if (!*place) {
        TRY(RESERVE(vote->labels, vote->capacity, vote->count + 1));
        vote->labels[vote->count++] = (Support){.nearest = ballot};
        *place = (uint32_t)vote->count;
    }
    Support *own = vote->labels + *place - 1;
    *(ballot.decisive ? &own->decisive_weight : &own->weight) += ballot.weight;
    if (ballot.distance < own->nearest.distance) own->nearest = ballot;
    if (support) *support = own;
    return STATUS_OK;
}

static bool beats(const Support *label, const Support *other) {
    if (label->decisive_weight != other->decisive_weight)
        return label->decisive_weight > other->decisive_weight;
    if (label->decisive_weight == 0 && label->weight != other->weight) return label->weight > other->weight;
    return label->nearest.distance < other->nearest.distance;
}

const Support *vote_winner(const Vote *vote) {
    const Support *winner = vote->count ? vote->labels : NULL;
    for (size_t i = 1; i < vote->count; i++)
        if (beats(vote->labels + i, winner)) winner = vote->labels + i;
    return winner;
}

/* Latest first, so that each label is still found along the path by which it was placed. */
void vote_clear(Vote *vote) {
    for (; vote->count; vote->count--) *table_place(vote, vote->labels[vote->count - 1].nearest.label) = 0;
}

void vote_free(Vote *vote) {
    free(vote->labels);
    free(vote->table);
    *vote = (Vote){0};
}
