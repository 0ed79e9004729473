#include "analysis/outliers/blocks.h"

#include "base/hash.h"

#include <float.h>

/*
 * A block hears as many witnesses as it has rows, so it costs a few searches a row at most. It hears no more
 * than this or k + 1, whichever is greater: enough that a few strays are a small share however small k is.
 */
enum { WITNESSES_OF_A_LARGE_BLOCK = 20 };

/* A witness about as near as the nearest is company: a lattice's diagonal is, and its second step is not. */
static const double about_as_near = 1.5;
/* So is a farther one, unless it has a crowd of its own within this part of its distance from the block. */
static const double crowd_radius = 0.5;

void block_cache_free(BlockCache *cache) {
    for (size_t i = 0; i < COUNT_OF(cache->known); i++) free(cache->known[i]);
    free(cache->spare);
    free(cache->witnesses);
}

/* Stops at `most`, without settling which rows those are. */
static Status count_within(Searcher *searcher, double radius, uint32_t most, uint32_t skip, uint32_t *count) {
    Request request = request_for(most, skip);
    request.radius = request.enough = radius;
    TRY(search(searcher, &request));
    *count = (uint32_t)searcher->nearest.count;
    return STATUS_OK;
}

static Status measure_block(BlockCache *cache, Searcher *searcher, uint32_t k, double *k_distance) {
    uint32_t wanted = k + 1;
    if (wanted < WITNESSES_OF_A_LARGE_BLOCK)
        TRY(count_within(searcher, DBL_TRUE_MIN, WITNESSES_OF_A_LARGE_BLOCK, NO_SLOT, &wanted));
    ASSERT(wanted > k);

    Request request = request_for(wanted, NO_SLOT);
    request.after = &(Neighbor){.distance = 0, .id = INT64_MAX};
    TRY(search(searcher, &request));
    size_t found = searcher->nearest.count;
    *k_distance = 0;
    if (!found) return STATUS_OK;
    TRY(RESERVE(cache->witnesses, cache->witness_capacity, found));
    const Neighbor *witnesses = memcpy(cache->witnesses, searcher->nearest.items, found * sizeof *witnesses);

    uint32_t company = 0;
    for (const Neighbor *witness = witnesses; witness < witnesses + found; witness++) {
        uint32_t crowd = 0;
        if (witness->distance > about_as_near * witnesses->distance) {
            TRY(searcher_aim_at_slot(searcher, witness->slot));
            TRY(count_within(searcher, crowd_radius * witness->distance, wanted, witness->slot, &crowd));
        }
        company += crowd < wanted;
    }
    ASSERT(company > 0);
    *k_distance = witnesses->distance * ((double)company / wanted);
    return STATUS_OK;
}

Status block_k_distance(BlockCache *cache, Searcher *searcher, uint32_t k, double *k_distance) {
    const Probe *probe = &searcher->probe;
    uint32_t attributes = probe->model->layout.attributes;
    size_t size = attributes * sizeof(double);
    if (!cache->spare) cache->spare = malloc(sizeof(KnownBlock) + size);
    KnownBlock *own = cache->spare;
    if (!own) return STATUS_NO_MEMORY;
    /* Adding 0 makes -0 into 0. */
    for (uint32_t i = 0; i < attributes; i++)
        own->values[i] = probe->weights[i] > 0 ? probe->query[i] + 0.0 : INFINITY;
    KnownBlock **place = cache->known + hash_below(hash_bytes(own->values, size, 0), COUNT_OF(cache->known));
    if (!*place || memcmp((*place)->values, own->values, size) != 0) {
        TRY(measure_block(cache, searcher, k, &own->k_distance));
        cache->spare = *place;
        *place = own;
    }
    *k_distance = (*place)->k_distance;
    return STATUS_OK;
}
