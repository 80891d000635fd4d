/* nncodec-decode: the decoder for the conformance runner, and for ImageMagick. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "miff.h"
#include "nncodec.h"
#include "threads.h"

#define USAGE                                                                                                          \
    "usage: nncodec-decode [OPTION ...] INPUT OUTPUT\n\n"                                                              \
    "Checks a .cpn or .hpca file, and writes its samples as the conformance runner expects them.\n\n"                  \
    "  --miff              write Magick Image File Format, with frames, timing and metadata\n"                         \
    "  --trust             lift the limits on memory and work\n"                                                       \
    "  --threads N         the default is one for each processor\n"                                                    \
    "  --instructions SET  at most baseline, avx2 or avx512\n"

enum { INVALID = 1, TROUBLE = 2, READ_STEP = 1 << 16 };

static void *read_file(const char *path, size_t *size) {
    FILE *file = fopen(path, "rb");
    char *data = NULL;
    size_t room = 0;
    for (*size = 0; file && !ferror(file);) {
        char *larger = room < SIZE_MAX / 4 ? realloc(data, room = 2 * room + READ_STEP) : NULL;
        if (!larger) {
            break;
        }
        data = larger;
        *size += fread(data + *size, 1, room - *size, file);
        if (feof(file)) {
            (void)fclose(file);
            return data;
        }
    }
    perror(path);
    free(data);
    if (file) {
        (void)fclose(file);
    }
    return NULL;
}

/* Returns 0 or TROUBLE. */
static int copy_to(const char *path, FILE *from) {
    static char block[READ_STEP];
    FILE *out = fopen(path, "wb");
    for (rewind(from); out && !feof(from) && !ferror(from) && !ferror(out);) {
        (void)fwrite(block, 1, fread(block, 1, sizeof block, from), out);
    }
    if (!out || ferror(from) | ferror(out) | fclose(out)) {
        perror(path);
        return TROUBLE;
    }
    return 0;
}

static int names_our_file(const char *path) {
    const char *extension = strrchr(path, '.');
    return extension && (!strcmp(extension, ".cpn") || !strcmp(extension, ".hpca"));
}

static void make_big_endian(uint8_t *samples, size_t size, uint32_t sample_bytes) {
    for (uint8_t *sample = samples; sample_bytes > 1 && sample < samples + size; sample += sample_bytes) {
        for (uint8_t *low = sample, *high = sample + sample_bytes - 1; low < high; low++, high--) {
            uint8_t held = *low;
            *low = *high;
            *high = held;
        }
    }
}

/* conformance/README.md describes the output. Faults in writing are left for ferror. */
static nncodec_status write_samples(nncodec_decoder *decoder, uint32_t number, FILE *out) {
    nncodec_request request = {.frame = number};
    nncodec_picture picture;
    nncodec_frame frame;
    uint8_t palette[256][4];
    uint32_t entries;
    if (nncodec_decode(decoder, &request, &picture) || nncodec_describe_frame(decoder, number, &frame) ||
        nncodec_palette(decoder, number, palette, &entries)) {
        return nncodec_last_error(decoder)->status;
    }
    make_big_endian(picture.pixels, picture.size, frame.sample_bytes);
    (void)fwrite(picture.pixels, 1, picture.size, out);
    (void)fwrite(palette, sizeof *palette, entries, out);
    return nncodec_check(decoder, number);
}

/* Returns the number of arguments that were options, or -1. */
static int read_options(int count, char **arguments, nncodec_options *options, int *is_miff) {
    static const char *const sets[] = {"", "baseline", "avx2", "avx512"};
    int at = 0;
    for (; at < count - 2; at++) {
        const char *value = arguments[at + 1];
        char *end;
        if (!strcmp(arguments[at], "--miff")) {
            *is_miff = 1;
        } else if (!strcmp(arguments[at], "--trust")) {
            options->max_memory = options->max_work = NNCODEC_UNLIMITED;
        } else if (!strcmp(arguments[at], "--threads")) {
            long threads = strtol(value, &end, 10);
            if (*end || threads < 1 || threads > UINT16_MAX) {
                return -1;
            }
            options->threads = (uint32_t)threads;
            at++;
        } else if (!strcmp(arguments[at], "--instructions")) {
            int set = NNCODEC_AVX512;
            while (set && strcmp(value, sets[set]) != 0) {
                set--;
            }
            if (!set) {
                return -1;
            }
            options->instructions = (nncodec_instructions)set;
            at++;
        } else {
            return -1;
        }
    }
    return at;
}

/* The runner reads the error's name from the standard output. */
static int decode(const void *data, size_t size, const nncodec_options *options, int is_miff, FILE *out) {
    nncodec_decoder *decoder;
    nncodec_file file;
    nncodec_status status;
    nncodec_open(data, size, options, &decoder);
    status = nncodec_describe(decoder, &file);
    for (uint32_t number = 0; !status && number < file.frames && !ferror(out); number++) {
        status = is_miff ? write_miff(decoder, &file, number, out) : write_samples(decoder, number, out);
    }
    if (status != nncodec_last_error(decoder)->status) {
        (void)fputs("nncodec-decode: ImageMagick cannot hold floats, signed or wide integers, or bands. "
                    "Use `nncodec convert` to write a TIFF.\n",
                    stderr);
    } else if (status) {
        const nncodec_error *error = nncodec_last_error(decoder);
        printf(error->rule[0] ? "%s %s %llu\n" : "%s\n", error->name, error->rule, (unsigned long long)error->offset);
        (void)fprintf(stderr, "nncodec-decode: %s\n", error->message);
    }
    nncodec_close(decoder);
    return !status ? 0 : status <= NNCODEC_CHECKSUM ? INVALID : TROUBLE;
}

int main(int count, char **arguments) {
    nncodec_options options = {0};
    int is_miff = 0, result = TROUBLE;
    size_t size;
    void *data;
    FILE *out;
    nncodec_use_threads(&options);
    if (count < 3 || read_options(count - 1, arguments + 1, &options, &is_miff) != count - 3) {
        (void)fputs(USAGE, stderr);
        return TROUBLE;
    }
    if (names_our_file(arguments[count - 1])) { /* as after a wildcard */
        (void)fputs("nncodec-decode: OUTPUT is not a .cpn or .hpca file, and must not be named like one\n", stderr);
        return TROUBLE;
    }
    data = read_file(arguments[count - 2], &size);
    out = data ? tmpfile() : NULL; /* so that a bad input leaves OUTPUT as it was */
    if (out) {
        result = decode(data, size, &options, is_miff, out);
    }
    if (data && (!out || fflush(out) || ferror(out))) {
        perror("nncodec-decode: temporary file");
        result = TROUBLE;
    }
    free(data);
    return result ? result : copy_to(arguments[count - 1], out);
}
