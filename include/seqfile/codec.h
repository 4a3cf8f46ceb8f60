/* Hadoop's compression codecs: finding one, and adding one. All of it is safe on any thread. */
#ifndef SEQFILE_CODEC_H
#define SEQFILE_CODEC_H

#include <seqfile/base.h>

/* In options, where 0 means the codec's default level. */
#define SEQFILE_LEVEL_ZERO INT32_MIN

/* What an engine works on. */
typedef struct seqfile_flow {
    void *state; /* the engine's own: NULL at first, then kept from stream to stream */
    bool first;  /* a new stream starts here; holds until a step takes or gives a byte */
    bool last;   /* nothing follows `input` */
    seqfile_view input;
    seqfile_buffer *output; /* has room for at least a byte; the engine may reserve more */
    int level;              /* compressing: between the codec's lowest and highest */
    unsigned threads;       /* compressing: how many the engine may start for a long stream */
    uint64_t limit;         /* decompressing: more output than this is not wanted in one step */
} seqfile_flow;

/* One direction of a codec. Each thread has its own flow. */
typedef struct seqfile_engine {
    /*
     * Takes bytes off the front of `input` and appends to `output`. Returns SEQFILE_END once the
     * stream is complete, and SEQFILE_OK to be called again, with the input that it left. A step
     * that takes and gives nothing asks for more input, which a compressor may do only when it has
     * taken all.
     */
    seqfile_status (*step)(seqfile_flow *flow, seqfile_error *error);
    /* Frees a state that is not NULL. */
    void (*free)(void *state);
} seqfile_engine;

typedef struct seqfile_codec {
    const char *name;           /* "deflate" */
    const char *class_name;     /* the one that Hadoop itself writes */
    const char *extension;      /* ".deflate" */
    bool checksummed;           /* whether its streams can show a flipped bit */
    bool splittable;            /* whether a text file in it can be read from the middle */
    const char *const *aliases; /* optional: other classes of the same format, ending in NULL */
    /* Optional: whether a file that starts with `head` surely is in this format. */
    bool (*recognize)(seqfile_view head);
    int lowest_level; /* all four are 0 if it has no levels */
    int highest_level;
    int default_level;           /* within a SequenceFile */
    int default_file_level;      /* for a compressed file; if left at 0, the same */
    const char *missing_library; /* what this build lacks to use it; otherwise NULL */
    seqfile_engine compressor;
    seqfile_engine decompressor;
} seqfile_codec;

/*
 * By short name, class name (full or simple, with or without "Codec") or extension without its
 * dot, in any case; NULL if there is none.
 */
SEQFILE_API const seqfile_codec *seqfile_codec_find(const char *name);

/* By the extension that ends `path`, in any case; NULL if there is none. */
SEQFILE_API const seqfile_codec *seqfile_codec_for_path(const char *path);

/* Lists the codecs, from index 0; NULL after the last. */
SEQFILE_API const seqfile_codec *seqfile_codec_at(size_t index);

SEQFILE_API SEQFILE_MUST_CHECK seqfile_status
seqfile_codec_register_sized(const seqfile_codec *codec, size_t codec_size, seqfile_error *error);

/*
 * Adds a codec for files and SequenceFiles, which wins over earlier ones of the same name, class
 * or extension. The struct is copied; what it points to must stay valid for good. Fails if a name
 * or an engine is missing, if it claims to be splittable without being bzip2, or after 32 codecs.
 */
static inline SEQFILE_MUST_CHECK seqfile_status seqfile_codec_register(const seqfile_codec *codec,
                                                                       seqfile_error *error) {
    return seqfile_codec_register_sized(codec, sizeof *codec, error);
}

#endif
