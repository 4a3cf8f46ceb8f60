/*
 * The limit for one thread: the codec's library alone, on the very sections or values of a file,
 * or on a plain file in pieces, from memory to one reused buffer. The file is the benchmark's own,
 * and is trusted.
 */
#include "bare_codecs.h"

#include <malloc.h>

#define MARKER_SIZE (4 + SEQFILE_SYNC_HASH_SIZE)
#define SECTIONS_PER_BLOCK 4
#define ROOM (32 << 20) /* more than any piece takes, encoded or decoded */

#define PLAIN_PIECE_SIZE 891000 /* a bzip2 block */

/* What one call of the codec covers. */
typedef struct piece {
    seqfile_view encoded;
    size_t decoded_size;
} piece;

typedef struct pieces {
    const bare_codec *codec;
    seqfile_buffer list;    /* of piece */
    seqfile_buffer decoded; /* all of them, end to end */
} pieces;

static seqfile_view take(seqfile_view *input, size_t size) {
    if (size > input->size)
        die("the file ends early");
    seqfile_view taken = {input->data, size};
    *input = seqfile_view_of(input->data + size, input->size - size);
    return taken;
}

static size_t take_integer(seqfile_view *input, size_t width) {
    seqfile_view bytes = take(input, width);
    size_t value = 0;
    for (size_t i = 0; i < width; i++)
        value = value << 8 | bytes.data[i];
    return value;
}

static size_t take_vint(seqfile_view *input) {
    size_t first = take_integer(input, 1);
    return first < 0x80 ? first : take_integer(input, 0x90 - first);
}

static size_t add_piece(pieces *all, seqfile_view encoded) {
    must(seqfile_buffer_reserve(&all->decoded, ROOM, &failure));
    piece next = {encoded,
                  all->codec->decode(encoded, all->decoded.data + all->decoded.size, ROOM)};
    all->decoded.size += next.decoded_size;
    must(seqfile_buffer_append(&all->list, &next, sizeof next, &failure));
    return next.decoded_size;
}

static void add_stream(pieces *all, seqfile_view stream) {
    if (!all->codec->framed) {
        add_piece(all, stream);
        return;
    }
    while (stream.size)
        for (size_t left = take_integer(&stream, 4); left;)
            left -= add_piece(all, take(&stream, take_integer(&stream, 4)));
}

static void add_block(pieces *all, seqfile_view *body) {
    take(body, MARKER_SIZE);
    take_vint(body);
    for (int section = 0; section < SECTIONS_PER_BLOCK; section++)
        add_stream(all, take(body, take_vint(body)));
}

static void add_record(pieces *all, seqfile_view *body) {
    size_t size = take_integer(body, 4);
    if (size == UINT32_MAX) {
        take(body, SEQFILE_SYNC_HASH_SIZE);
        return;
    }
    size_t key_size = take(body, take_integer(body, 4)).size;
    add_stream(all, take(body, size - key_size));
}

static pieces pieces_of(const char *path) {
    seqfile_reader *reader;
    must(seqfile_reader_open(&reader, path, NULL, &failure));
    const seqfile_header *header = seqfile_reader_header(reader);
    if (!header->codec)
        die("%s: not compressed", path);
    pieces all = {.codec = bare_codec_for(header->codec, header->codec->default_level)};
    seqfile_view body = load(path);
    take(&body, header->size);
    while (body.size)
        (header->layout == SEQFILE_LAYOUT_BLOCK ? add_block : add_record)(&all, &body);
    seqfile_reader_free(reader);
    return all;
}

/* Their encoded bytes stay until the program ends. */
static pieces pieces_of_plain(const char *path, const char *codec_name) {
    static seqfile_buffer encoded;
    const seqfile_codec *codec = seqfile_codec_find(codec_name);
    if (!codec)
        die("no such codec: %s", codec_name);
    pieces all = {.codec = bare_codec_for(codec, codec->default_file_level)};
    seqfile_view rest = load(path);
    must(seqfile_buffer_reserve(&encoded, 2 * rest.size + ROOM, &failure));
    for (uint8_t *next = encoded.data; rest.size;) {
        seqfile_view plain =
            take(&rest, rest.size < PLAIN_PIECE_SIZE ? rest.size : PLAIN_PIECE_SIZE);
        size_t size = all.codec->encode(plain, next, ROOM);
        add_piece(&all, seqfile_view_of(next, size));
        next += size;
    }
    return all;
}

static void time_pieces(char **arguments, bool encode) {
    /* libbz2 allocates for every stream; this lets it have the same pages again. */
    mallopt(M_MMAP_THRESHOLD, ROOM);
    mallopt(M_TRIM_THRESHOLD, ROOM);
    pieces all =
        arguments[1] ? pieces_of_plain(arguments[0], arguments[1]) : pieces_of(arguments[0]);
    const piece *list = (const piece *)all.list.data;
    seqfile_view decoded = {all.decoded.data, all.decoded.size};
    seqfile_buffer output = {0};
    must(seqfile_buffer_reserve(&output, ROOM, &failure));

    start_timing();
    for (size_t i = 0; i < all.list.size / sizeof *list; i++) {
        if (encode)
            all.codec->encode(take(&decoded, list[i].decoded_size), output.data, ROOM);
        else
            all.codec->decode(list[i].encoded, output.data, ROOM);
    }
    stop_timing((outcome){0});

    seqfile_buffer_free(&output);
    seqfile_buffer_free(&all.decoded);
    seqfile_buffer_free(&all.list);
}

void bare_decode_verb(char **arguments) {
    time_pieces(arguments, false);
}

void bare_encode_verb(char **arguments) {
    time_pieces(arguments, true);
}
