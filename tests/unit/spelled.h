/* The parts of a SequenceFile as string literals, for tests that spell files out. */
#ifndef TESTS_SPELLED_H
#define TESTS_SPELLED_H

#define HASH "0123456789abcdef"
#define MARKER "\xff\xff\xff\xff" HASH
#define TEXT_NAME "\x19" SEQFILE_CLASS_TEXT
#define DEFLATE_NAME "\x2aorg.apache.hadoop.io.compress.DefaultCodec"
#define PLAIN_HEADER "SEQ\6" TEXT_NAME TEXT_NAME "\0\0\0\0\0\0" HASH
#define PLAIN_HEADER_SIZE (sizeof PLAIN_HEADER - 1)
/* The Text "k" and the Text "vv". */
#define RECORD "\0\0\0\5\0\0\0\2\1k\2vv"

#endif
