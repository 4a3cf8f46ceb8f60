#include "remote/hadoop_conf.h"

#include "base/buffer.h"
#include "remote/document.h"
#include "remote/line.h"

#include <seqfile/storage.h>

#include <stdarg.h>
#include <stdio.h>

#define MAX_FILE_SIZE (16 * SQF_MIB)
#define SPACES " \t\r\n"

typedef struct loader {
    seqfile_buffer *strings;
    char name[512];
    char value[512];
} loader;

static void copy_trimmed(char *copy, size_t capacity, const char *text) {
    text += strspn(text, SPACES);
    size_t length = strlen(text);
    while (length && strchr(SPACES, text[length - 1]))
        length--;
    snprintf(copy, capacity, "%.*s", (int)length, text);
}

static seqfile_status on_field(void *context, const char *path, const char *text,
                               seqfile_error *error) {
    loader *self = context;
    if (strcmp(path, "/configuration/property/name") == 0) {
        copy_trimmed(self->name, sizeof self->name, text);
    } else if (strcmp(path, "/configuration/property/value") == 0) {
        copy_trimmed(self->value, sizeof self->value, text);
    } else if (strcmp(path, "/configuration/property") == 0) {
        if (*self->value) {
            SQF_TRY(sqf_append(self->strings, self->name, strlen(self->name) + 1, error));
            SQF_TRY(sqf_append(self->strings, self->value, strlen(self->value) + 1, error));
        }
        *self->name = *self->value = '\0';
    }
    return SEQFILE_OK;
}

static seqfile_status read_whole(seqfile_source *source, seqfile_buffer *text,
                                 seqfile_error *error) {
    for (size_t count = 1; count; text->size += count) {
        if (text->size > MAX_FILE_SIZE)
            return SQF_FAIL(error, SEQFILE_ERROR_IO, "too large for a configuration file");
        SQF_TRY(sqf_reserve(text, 64 * SQF_KIB, error));
        SQF_TRY(seqfile_source_read(source, text->size, sqf_buffer_end(text), 64 * SQF_KIB, &count,
                                    error));
    }
    return SEQFILE_OK;
}

static seqfile_status load_file(sqf_hadoop_conf *conf, const char *folder, const char *name,
                                seqfile_error *error) {
    sqf_line path;
    /* Only a local folder will do, and this keeps it from being taken for a URL. */
    sqf_line_set(&path, "%s%s/%s", *folder == '/' ? "" : "./", folder, name);
    seqfile_source *source;
    seqfile_status status =
        seqfile_source_open(&source, path.text, SEQFILE_SOURCE_IGNORE_CRC, error);
    if (status == SEQFILE_ERROR_NOT_FOUND)
        return SEQFILE_OK;
    seqfile_buffer text = {0};
    if (status == SEQFILE_OK)
        status = read_whole(source, &text, error);
    if (status == SEQFILE_OK && text.size) {
        status = sqf_xml_parse(sqf_buffer_view(&text), on_field,
                               &(loader){.strings = &conf->strings}, error);
        error->system_error = 0; /* unlike a server's answer, it will be no better next time */
    }
    seqfile_buffer_free(&text);
    seqfile_source_free(source);
    return sqf_located(status, error, path.text, SEQFILE_UNKNOWN);
}

seqfile_status sqf_hadoop_conf_load(sqf_hadoop_conf *conf, const char *folder,
                                    seqfile_error *error) {
    SQF_TRY(load_file(conf, folder, "core-site.xml", error));
    return load_file(conf, folder, "hdfs-site.xml", error);
}

bool sqf_hadoop_conf_next(const sqf_hadoop_conf *conf, const char **name, const char **value) {
    const char *first = (const char *)conf->strings.data;
    *name = *name ? strchr(*value, '\0') + 1 : first;
    if (!first || *name == first + conf->strings.size)
        return false;
    *value = strchr(*name, '\0') + 1;
    return true;
}

const char *sqf_hadoop_conf_get(const sqf_hadoop_conf *conf, const char *format, ...) {
    char wanted[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(wanted, sizeof wanted, format, arguments);
    va_end(arguments);
    const char *last = NULL;
    for (const char *name = NULL, *value = NULL; sqf_hadoop_conf_next(conf, &name, &value);)
        if (strcmp(name, wanted) == 0)
            last = value;
    return last;
}
