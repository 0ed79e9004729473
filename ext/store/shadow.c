#include "store/shadow.h"

#include "base/endian.h"
#include "base/hash.h"

enum {
    CHECKSUM_SIZE = 8,
    /* Large enough that a row's overhead is nothing, and small enough to stay in the CPU's cache. */
    PIECE_SIZE = 256 * 1024
};

void manifest_free(Manifest *manifest) {
    sqlite3_free(manifest->table);
    sqlite3_free(manifest->skipped);
    fields_free(&manifest->fields);
    *manifest = (Manifest){0};
}

/* A stream over consecutive rows of the table. */
typedef struct Stream {
    Channel channel; /* first, so that its callback can find the rest */
    Site *site;
    sqlite3_stmt *statement;
    int64_t next_id;
    uint64_t seed, total;
    uint8_t *piece;
    size_t used, size, capacity;
} Stream;

static uint64_t piece_checksum(Stream *stream, size_t size) {
    return hash_bytes(stream->piece, size, stream->seed + (uint64_t)stream->next_id++);
}

static Status read_piece(Stream *stream) {
    Host *host = &stream->site->host;
    sqlite3_reset(stream->statement);
    sqlite3_bind_int64(stream->statement, 1, stream->next_id);
    int stepped = sqlite3_step(stream->statement);
    if (stepped != SQLITE_ROW && stepped != SQLITE_DONE) return host_check(host, stepped);
    Cell cell = {.type = SQLITE_NULL};
    if (stepped == SQLITE_ROW) TRY(cell_of_column(stream->statement, 0, &cell));
    if (cell.type != SQLITE_BLOB || cell.text.size <= CHECKSUM_SIZE)
        return host_fail(host, STATUS_CORRUPT, "a stored piece is missing");
    stream->piece = (uint8_t *)cell.text.bytes;
    stream->used = 0;
    stream->size = cell.text.size - CHECKSUM_SIZE;
    if (load_little(stream->piece + stream->size, CHECKSUM_SIZE) == piece_checksum(stream, stream->size))
        return SQLITE_OK;
    return host_fail(host, STATUS_CORRUPT, "a stored piece fails its checksum");
}

static Status read_bytes(Channel *channel, void *bytes, size_t size) {
    Stream *stream = (Stream *)channel;
    for (uint8_t *to = bytes; size;) {
        if (stream->used == stream->size) TRY(read_piece(stream));
        size_t taken = LESSER(size, stream->size - stream->used);
        memcpy(to, stream->piece + stream->used, taken);
        stream->used += taken;
        to += taken;
        size -= taken;
    }
    return SQLITE_OK;
}

static Status open_for_reading(Stream *stream, Site *site, int64_t first_id, uint64_t seed) {
    *stream =
        (Stream){.channel = {read_bytes, true, SQLITE_OK}, .site = site, .next_id = first_id, .seed = seed};
    return site_blame_damage(site, host_prepare(&site->host, &stream->statement,
                                                "SELECT bytes FROM \"%w\".\"%w_cmm\" WHERE id = ?",
                                                site->schema, site->name));
}

static Status write_piece(Stream *stream) {
    sqlite3_bind_int64(stream->statement, 1, stream->next_id);
    store_little(stream->piece + stream->used, CHECKSUM_SIZE, piece_checksum(stream, stream->used));
    TRY(sqlite3_bind_blob64(stream->statement, 2, stream->piece, stream->used + CHECKSUM_SIZE,
                            SQLITE_STATIC));
    stream->total += stream->used;
    stream->used = 0;
    return host_each(&stream->site->host, stream->statement, NULL, NULL);
}

static Status write_bytes(Channel *channel, void *bytes, size_t size) {
    Stream *stream = (Stream *)channel;
    if (stream->used >= PIECE_SIZE && stream->next_id) TRY(write_piece(stream));
    TRY(RESERVE(stream->piece, stream->capacity, stream->used + size + CHECKSUM_SIZE));
    memcpy(stream->piece + stream->used, bytes, size);
    stream->used += size;
    return SQLITE_OK;
}

static Stream open_for_writing(Site *site, int64_t first_id, uint64_t seed) {
    Stream stream = {
        .channel = {write_bytes, false, SQLITE_OK}, .site = site, .next_id = first_id, .seed = seed};
    stream.channel.status =
        host_prepare(&site->host, &stream.statement,
                     "REPLACE INTO \"%w\".\"%w_cmm\"(id, bytes) VALUES (?, ?)", site->schema, site->name);
    return stream;
}

static Status finish_writing(Stream *stream) {
    Status status = stream->channel.status ? stream->channel.status : write_piece(stream);
    sqlite3_finalize(stream->statement);
    free(stream->piece);
    return status;
}

static void move_text(Stream *stream, char **text) {
    Channel *channel = &stream->channel;
    uint32_t size = channel->reading ? 0 : (uint32_t)strlen(*text);
    channel_u32(channel, &size);
    if (channel->reading) {
        channel_require(channel, size <= stream->size);
        if (!channel->status) channel->status = replace_text(text, "%*s", (int)size, "");
    }
    if (!channel->status) channel_bytes(channel, *text, size);
}

static void read_first_format_shape(Channel *channel, Shape *shape) {
    uint32_t width = 0;
    channel_u32(channel, &width);
    if (width) *shape = width == UINT32_MAX ? shape_of(KIND_NUMBER, 1) : shape_of(KIND_FLOAT32, width);
}

static void move_shape(Stream *stream, Shape *shape) {
    Channel *channel = &stream->channel;
    char *kind = channel->reading ? NULL : (char *)(shape->kind ? shape->kind->name : "");
    move_text(stream, &kind);
    channel_u32(channel, &shape->width);
    channel_u32(channel, &shape->partner);
    if (!channel->reading) return;
    if (!channel->status) shape->kind = kind_named(kind);
    channel_require(channel, shape->kind || (kind && !*kind));
    sqlite3_free(kind);
}

static bool shape_is_valid(const Fields *fields, uint32_t field) {
    Shape shape = fields->items[field].shape;
    if (!shape.kind) return true;
    if (shape.width < 1 || shape.width > (shape.kind->traits.vector ? MAX_ATTRIBUTES : 1)) return false;
    if (!shape.kind->traits.place) return true;
    if (shape.partner >= fields->count) return false;
    Shape other = fields->items[shape.partner].shape;
    return other.kind && other.kind->traits.place && other.kind != shape.kind && other.partner == field;
}

static void move_bad_cells(Channel *channel, BadCells *bad) {
    ASSERT(channel->reading || bad->exact);
    channel_u64(channel, &bad->at_most);
    channel_require(channel, bad->at_most <= MAX_ROWS);
}

/* This version writes none, and so knows no tag. */
static void move_sections(Stream *stream) {
    Channel *channel = &stream->channel;
    uint32_t count = 0;
    channel_u32(channel, &count);
    for (uint32_t i = 0; i < count && !channel->status; i++) {
        uint32_t tag = 0;
        uint32_t size = 0;
        channel_u32(channel, &tag);
        channel_u32(channel, &size);
        channel_require(channel, size <= stream->size - stream->used);
        if (!channel->status) stream->used += size;
        if (tag % 2 && !channel->status)
            channel->status =
                REFUSE(&stream->site->host,
                       "index \"%w\" uses a feature that this auraknn lacks; use a newer auraknn",
                       stream->site->name);
    }
}

static void move_manifest(Stream *stream, Manifest *manifest) {
    Channel *channel = &stream->channel;
    channel_u64(channel, (uint64_t *)&manifest->position.seq);
    channel_u64(channel, (uint64_t *)&manifest->position.token);
    channel_u64(channel, &manifest->stamp);
    channel_u64(channel, &manifest->matrix_size);
    if (manifest->version > 1) channel_u64(channel, &manifest->fingerprint);
    move_text(stream, &manifest->table);
    move_text(stream, &manifest->skipped);
    uint32_t count = (uint32_t)manifest->fields.count;
    channel_u32(channel, &count);
    channel_require(channel, count >= 1 && count <= MAX_ATTRIBUTES);
    for (uint32_t i = 0; i < count && !channel->status; i++) {
        if (channel->reading && (channel->status = fields_add(&manifest->fields, "", ""))) return;
        Field *field = manifest->fields.items + i;
        move_text(stream, &field->name);
        move_text(stream, &field->original);
        if (manifest->version > 1) {
            move_shape(stream, &field->shape);
            move_bad_cells(channel, &field->bad);
        } else {
            read_first_format_shape(channel, &field->shape);
        }
        field->bad.exact = true;
    }
    for (uint32_t i = 0; i < count && !channel->status; i++)
        channel_require(channel, shape_is_valid(&manifest->fields, i));
    if (manifest->version > 1) move_sections(stream);
}

Status shadow_read_manifest(Site *site, Manifest *manifest) {
    *manifest = (Manifest){0};
    Stream stream;
    TRY(open_for_reading(&stream, site, 0, 0));
    uint32_t version = 0;
    channel_u32(&stream.channel, &version);
    /* A damaged manifest's version is still worth naming, but only a sound one is safe from a rebuild. */
    if (stream.size >= sizeof version) version = (uint32_t)load_little(stream.piece, sizeof version);
    if (version > FORMAT_VERSION)
        stream.channel.status =
            host_fail(&site->host, stream.channel.status ? stream.channel.status : STATUS_REFUSED,
                      "index \"%w\" is stored in format version %u, and this auraknn reads up to version %d; "
                      "use a newer auraknn",
                      site->name, version, FORMAT_VERSION);
    channel_require(&stream.channel, version >= 1);
    manifest->version = version;
    move_manifest(&stream, manifest);
    sqlite3_finalize(stream.statement);
    return stream.channel.status;
}

static uint64_t matrix_seed(const Manifest *manifest) {
    return (uint64_t)manifest->position.token;
}

Status shadow_read_matrix(Site *site, const Manifest *manifest, const Layout *layout, Model **model) {
    /* A manifest that claims more than the file holds must not be believed with memory. */
    int64_t pages = 0;
    int64_t page_size = 0;
    TRY(host_integer(&site->host, &pages, "PRAGMA \"%w\".page_count", site->schema));
    TRY(host_integer(&site->host, &page_size, "PRAGMA \"%w\".page_size", site->schema));
    uint64_t stored = LESSER(manifest->matrix_size, (uint64_t)(pages * page_size));
    Stream stream;
    TRY(open_for_reading(&stream, site, 1, matrix_seed(manifest)));
    Status status = format_read(layout, &stream.channel, manifest->version, stored, model);
    sqlite3_finalize(stream.statement);
    return status;
}

static Status write_manifest(Site *site, Manifest *manifest) {
    Stream stream = open_for_writing(site, 0, 0);
    manifest->version = FORMAT_VERSION;
    channel_u32(&stream.channel, &manifest->version);
    move_manifest(&stream, manifest);
    return finish_writing(&stream);
}

Status shadow_withdraw_matrix(Site *site, Manifest *manifest) {
    manifest->matrix_size = 0;
    TRY(write_manifest(site, manifest));
    return host_execute(&site->host, "DELETE FROM \"%w\".\"%w_cmm\" WHERE id <> 0", site->schema, site->name);
}

Status shadow_write_matrix(Site *site, Manifest *manifest, Model *model) {
    Stream stream = open_for_writing(site, 1, matrix_seed(manifest));
    format_write(model, &stream.channel);
    TRY(finish_writing(&stream));
    manifest->matrix_size = stream.total;
    return write_manifest(site, manifest);
}
