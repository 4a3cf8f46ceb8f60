/* Levels and checksums are those of libseqfile's defaults, and contexts are reused. */
#include "bare_codecs.h"

#include <bzlib.h>
#include <snappy-c.h>

static int level;

static size_t checked(bool succeeded, size_t size) {
    if (!succeeded)
        die("the codec's library failed");
    return size;
}

static size_t bzip2_encode(seqfile_view input, uint8_t *output, size_t capacity) {
    unsigned size = (unsigned)capacity;
    int result = BZ2_bzBuffToBuffCompress((char *)output, &size, (char *)input.data,
                                          (unsigned)input.size, level, 0, 0);
    return checked(result == BZ_OK, size);
}

static size_t bzip2_decode(seqfile_view input, uint8_t *output, size_t capacity) {
    unsigned size = (unsigned)capacity;
    int result = BZ2_bzBuffToBuffDecompress((char *)output, &size, (char *)input.data,
                                            (unsigned)input.size, 0, 0);
    return checked(result == BZ_OK, size);
}

static size_t snappy_encode(seqfile_view input, uint8_t *output, size_t size) {
    snappy_status result =
        snappy_compress((const char *)input.data, input.size, (char *)output, &size);
    return checked(result == SNAPPY_OK, size);
}

static size_t snappy_decode(seqfile_view input, uint8_t *output, size_t size) {
    snappy_status result =
        snappy_uncompress((const char *)input.data, input.size, (char *)output, &size);
    return checked(result == SNAPPY_OK, size);
}

#if SQF_HAVE_LIBDEFLATE
#include <libdeflate.h>

static struct libdeflate_compressor *deflater(void) {
    static struct libdeflate_compressor *context;
    return context ? context : (context = libdeflate_alloc_compressor(level));
}

static struct libdeflate_decompressor *inflater(void) {
    static struct libdeflate_decompressor *context;
    return context ? context : (context = libdeflate_alloc_decompressor());
}

static size_t zlib_encode(seqfile_view input, uint8_t *output, size_t capacity) {
    size_t size = libdeflate_zlib_compress(deflater(), input.data, input.size, output, capacity);
    return checked(size > 0, size);
}

static size_t zlib_decode(seqfile_view input, uint8_t *output, size_t size) {
    enum libdeflate_result result =
        libdeflate_zlib_decompress(inflater(), input.data, input.size, output, size, &size);
    return checked(result == LIBDEFLATE_SUCCESS, size);
}

static size_t gzip_encode(seqfile_view input, uint8_t *output, size_t capacity) {
    size_t size = libdeflate_gzip_compress(deflater(), input.data, input.size, output, capacity);
    return checked(size > 0, size);
}

static size_t gzip_decode(seqfile_view input, uint8_t *output, size_t size) {
    enum libdeflate_result result =
        libdeflate_gzip_decompress(inflater(), input.data, input.size, output, size, &size);
    return checked(result == LIBDEFLATE_SUCCESS, size);
}
#endif

#if SQF_HAVE_LZ4
#include <lz4.h>

static size_t lz4_encode(seqfile_view input, uint8_t *output, size_t capacity) {
    int size = LZ4_compress_default((const char *)input.data, (char *)output, (int)input.size,
                                    (int)capacity);
    return checked(size > 0, (size_t)size);
}

static size_t lz4_decode(seqfile_view input, uint8_t *output, size_t capacity) {
    int size = LZ4_decompress_safe((const char *)input.data, (char *)output, (int)input.size,
                                   (int)capacity);
    return checked(size >= 0, (size_t)size);
}
#endif

#if SQF_HAVE_ZSTD
#include <zstd.h>

static size_t zstd_encode(seqfile_view input, uint8_t *output, size_t capacity) {
    static ZSTD_CCtx *context;
    if (!context) {
        context = ZSTD_createCCtx();
        ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, level);
        ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1);
    }
    size_t size = ZSTD_compress2(context, output, capacity, input.data, input.size);
    return checked(!ZSTD_isError(size), size);
}

static size_t zstd_decode(seqfile_view input, uint8_t *output, size_t capacity) {
    static ZSTD_DCtx *context;
    if (!context)
        context = ZSTD_createDCtx();
    size_t size = ZSTD_decompressDCtx(context, output, capacity, input.data, input.size);
    return checked(!ZSTD_isError(size), size);
}
#endif

#if SQF_HAVE_LZO
#include <lzo/lzo1x.h>

static size_t lzo_encode(seqfile_view input, uint8_t *output, size_t capacity) {
    static lzo_align_t memory[LZO1X_1_MEM_COMPRESS / sizeof(lzo_align_t) + 1];
    lzo_uint size = capacity;
    int result = (input.size <= 2048 ? lzo1x_1_11_compress : lzo1x_1_compress)(
        input.data, input.size, output, &size, memory);
    return checked(result == LZO_E_OK, size);
}

static size_t lzo_decode(seqfile_view input, uint8_t *output, size_t capacity) {
    lzo_uint size = capacity;
    int result = lzo1x_decompress_safe(input.data, input.size, output, &size, NULL);
    return checked(result == LZO_E_OK, size);
}
#endif

static const bare_codec codecs[] = {
    {"bzip2", false, bzip2_encode, bzip2_decode}, {"snappy", true, snappy_encode, snappy_decode},
#if SQF_HAVE_LIBDEFLATE
    {"deflate", false, zlib_encode, zlib_decode}, {"gzip", false, gzip_encode, gzip_decode},
#endif
#if SQF_HAVE_LZ4
    {"lz4", true, lz4_encode, lz4_decode},
#endif
#if SQF_HAVE_ZSTD
    {"zstd", false, zstd_encode, zstd_decode},
#endif
#if SQF_HAVE_LZO
    {"lzo", true, lzo_encode, lzo_decode},
#endif
};

const bare_codec *bare_codec_for(const seqfile_codec *codec, int wanted_level) {
    level = wanted_level;
    for (size_t i = 0; i < COUNT_OF(codecs); i++)
        if (equal(codec->name, codecs[i].name))
            return &codecs[i];
    die("built without the library for %s", codec->name);
}
