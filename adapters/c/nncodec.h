/* nncodec: a decoder for the CPN (.cpn) and HPCA (.hpca) image formats. MIT licence.
 *
 * Add nncodec.c and this file to a project. They are C99 for a little-endian processor, and need no flags.
 *
 *     nncodec_decoder *decoder;
 *     nncodec_request request = {.output = NNCODEC_RGBA8};
 *     nncodec_picture picture;
 *     if (!nncodec_open(data, size, NULL, &decoder) && !nncodec_decode(decoder, &request, &picture))
 *         show(picture.pixels, picture.width, picture.height, picture.stride);
 *     else
 *         puts(nncodec_last_error(decoder)->message);
 *     nncodec_close(decoder);
 *
 * There is no global state. Decoders share nothing, and each is for one thread at a time. A struct of zeros always
 * means the defaults. Frames, tiles and bands count from 0. Numbers such as C7 are requirements of the specification.
 *
 * Macros for compiling nncodec.c:
 *
 *     NNCODEC_NO_LIBC      No malloc or free, so the options must have an allocator. With -ffreestanding, only
 *                          memcpy, memmove, memset and memcmp are called
 *     NNCODEC_NO_TABLES    Leave out the trained tables, 1.4 MB. See nncodec_set_table
 *     NNCODEC_TRUST_TABLES nncodec_set_table checks only the size. A wrong table could then corrupt memory
 *     NNCODEC_NO_AVX512, NNCODEC_NO_AVX2
 *                          Leave out the code for that instruction set and any wider one
 *     NNCODEC_NO_CPN, NNCODEC_NO_CPN_PAPER, NNCODEC_NO_HPCA, NNCODEC_NO_HPCA_PAPER, NNCODEC_NO_BOUND, NNCODEC_NO_VALUES
 *                          Leave out a profile or a layer. A frame that needs it gives NNCODEC_LEFT_OUT
 *     NNCODEC_API          What stands before each function, such as __declspec(dllexport)
 */
#ifndef NNCODEC_H
#define NNCODEC_H

#include <stddef.h>
#include <stdint.h>

#ifndef NNCODEC_API
#define NNCODEC_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef struct nncodec_decoder nncodec_decoder;

/* ---- Errors ---- */

typedef enum {
    NNCODEC_OK = 0,
    /* The five errors of the specification. */
    NNCODEC_MALFORMED = 1,
    NNCODEC_UNSUPPORTED = 2,
    NNCODEC_LIMIT = 3, /* with no rule: past max_memory or max_work, or too large for this machine's addresses */
    NNCODEC_TRUNCATED = 4,
    NNCODEC_CHECKSUM = 5,
    /* No fault of the file. */
    NNCODEC_BAD_ARGUMENT = 6,
    NNCODEC_NO_MEMORY = 7,        /* the allocator gave NULL */
    NNCODEC_LEFT_OUT = 8,         /* this build lacks a profile or layer that the frame needs */
    NNCODEC_NEEDS_CPN_TABLE = 9,  /* call nncodec_set_table, and then try again */
    NNCODEC_NEEDS_HPCA_TABLE = 10 /* likewise */
} nncodec_status;

typedef struct {
    nncodec_status status;
    char name[20];     /* the status in small letters, such as "truncated" or "bad_argument" */
    char rule[8];      /* the requirement that the file breaks, such as "C7", or "" */
    uint64_t offset;   /* with a rule, the byte of the file at which that shows */
    char message[200]; /* all of these and the cause, in English. It holds no text from the file */
} nncodec_error;

/* What the last call that failed found. A NULL decoder gives NNCODEC_NO_MEMORY. After a failure, a decoder that was
 * opened can still be used, for instance on other frames. */
NNCODEC_API const nncodec_error *nncodec_last_error(const nncodec_decoder *decoder);

/* ---- Opening ---- */

typedef enum { NNCODEC_CPN = 0, NNCODEC_HPCA = 1 } nncodec_format;
typedef enum { NNCODEC_PAPER = 0, NNCODEC_MAIN = 1 } nncodec_profile;
typedef enum { NNCODEC_WIDEST = 0, NNCODEC_BASELINE = 1, NNCODEC_AVX2 = 2, NNCODEC_AVX512 = 3 } nncodec_instructions;

#define NNCODEC_UNLIMITED UINT64_MAX

/* Decodes one tile. No two calls that run at once may have the same `thread`. */
typedef void (*nncodec_task)(void *job, uint32_t index, uint32_t thread);

typedef struct {
    /* All memory comes from here, and only on the thread that called the library. It must be aligned to 8 bytes, and
     * need not be cleared. Give both or neither; the default is malloc and free. */
    void *(*allocate)(void *user, size_t size);
    void (*release)(void *user, void *memory);

    /* To share tiles among your threads: call task(job, index, thread) once for each index below `count`, in any order
     * and with `thread` below `threads`, and return when all have returned. `threads` is at most the field below.
     * A thread needs 128 KiB of stack. */
    void (*run)(void *user, nncodec_task task, void *job, uint32_t count, uint32_t threads);
    uint32_t threads;

    void *user; /* passed to those three */

    /* A valid file of a few bytes can hold gigabytes, or minutes of work. By default each KiB of a file, and any
     * smaller file, may cost 896 MiB and about two seconds, which no real picture comes near. */
    uint64_t max_memory; /* bytes held at once, counting the picture that is being decoded, wherever that lies */
    uint64_t max_work;   /* for the whole file, in units of about a nanosecond. A frame decoded again counts once */

    nncodec_instructions instructions; /* the widest that may be used. All give the same samples */
} nncodec_options;

/* Checks the file's structure, and decodes nothing. `data` is not copied, so it must stay as it is until
 * nncodec_close. `options` may be NULL. Even on failure, *decoder is for nncodec_last_error and nncodec_close. */
NNCODEC_API nncodec_status nncodec_open(const void *data, size_t size, const nncodec_options *options,
                                        nncodec_decoder **decoder);

/* Frees the decoder and all that it has lent. NULL is allowed. */
NNCODEC_API void nncodec_close(nncodec_decoder *decoder);

/* For a build with NNCODEC_NO_TABLES: give the specification's cpn-weights.bin or hpca-tables.bin, at a multiple of 8
 * bytes. It is checked and not copied, so it must stay as it is until nncodec_close. Decoders may share it. */
NNCODEC_API nncodec_status nncodec_set_table(nncodec_decoder *decoder, nncodec_format format, const void *table,
                                             size_t size);

/* ---- Describing ---- */

typedef struct {
    nncodec_format format;
    nncodec_profile profile;
    uint32_t width, height; /* of the first frame */
    uint32_t frames;
    uint64_t plays; /* how many times an animation plays, or 0 for ever */
} nncodec_file;

NNCODEC_API nncodec_status nncodec_describe(nncodec_decoder *decoder, nncodec_file *file);

typedef enum {
    NNCODEC_UINT8 = 0,
    NNCODEC_UINT16 = 1,
    NNCODEC_INT16 = 2,
    NNCODEC_INT8 = 4,
    NNCODEC_UINT32 = 5,
    NNCODEC_INT32 = 6,
    NNCODEC_UINT64 = 7,
    NNCODEC_INT64 = 8,
    NNCODEC_FLOAT16 = 9,
    NNCODEC_FLOAT32 = 10,
    NNCODEC_FLOAT64 = 11
} nncodec_sample_type;

typedef enum {
    NNCODEC_BILEVEL = 0, /* a byte for each pixel: 0 is black and 1 white */
    NNCODEC_GREY = 1,
    NNCODEC_GREY_ALPHA = 2,
    NNCODEC_PALETTE = 3,
    NNCODEC_PALETTE_ALPHA = 4,
    NNCODEC_RGB = 5,
    NNCODEC_RGB_ALPHA = 6,
    NNCODEC_CMYK = 7, /* 0 is no ink */
    NNCODEC_BANDS = 8 /* any number, with no meaning attached but by nncodec_describe_model */
} nncodec_layout;

/* As PNG's chunks gAMA, cHRM, sRGB and cICP. The first that a viewer understands decides: cicp, the ICC profile, srgb,
 * and last gamma with chromaticity. With none of them, colours are sRGB. */
typedef struct {
    uint8_t has_gamma, has_chromaticity, has_srgb, has_cicp;
    uint8_t srgb; /* the rendering intent */
    uint8_t cicp[4];
    double gamma;           /* such as 0.45455 */
    double chromaticity[8]; /* x and y of white, red, green and blue */
} nncodec_colour_space;

typedef struct {
    uint32_t width, height, bands;
    nncodec_sample_type sample_type;
    uint32_t sample_bytes;
    nncodec_layout layout;
    uint32_t tiles;
    uint32_t orientation;                   /* EXIF's, from 1 (upright) to 8. Decoding does not apply it */
    uint32_t preview_width, preview_height; /* 0 without a preview */
    int64_t duration;                       /* in microseconds, or -1 for a page */
    double dpi[2];                          /* across and down, or 0 */
    double aspect;                          /* a pixel's width over its height */
    uint8_t is_exact;                       /* the encoder's word that nothing was lost */
    uint8_t builds_on_previous;
    uint8_t has_colour_key, has_nodata;
    uint16_t colour_key[3]; /* the grey, or the red, green and blue, that is transparent */
    uint8_t nodata[8];      /* one sample, as decoding stores it, that marks a missing value */
    nncodec_colour_space colour_space;
} nncodec_frame;

NNCODEC_API nncodec_status nncodec_describe_frame(nncodec_decoder *decoder, uint32_t frame, nncodec_frame *description);

/* The array of any rank that a frame is part of. Its slices, with the last of the other axes running fastest, are the
 * bands of its frames. A file that names no arrays has one for each frame: (height, width) or (height, width, bands).
 */
typedef struct {
    uint32_t first_frame, frames;
    uint32_t rank;
    uint32_t row_axis, column_axis;
    uint8_t is_boolean, was_big_endian;
    uint64_t shape[32];
} nncodec_array;

NNCODEC_API nncodec_status nncodec_describe_array(nncodec_decoder *decoder, uint32_t frame, nncodec_array *array);

/* ---- Metadata ---- */

typedef struct {
    const uint8_t *data; /* NULL if there is no such item. No 0 is added at the end */
    size_t size;
} nncodec_bytes;

typedef enum { NNCODEC_ICC = 'i', NNCODEC_EXIF = 'e', NNCODEC_XMP = 'x', NNCODEC_COMMENT = 'c' } nncodec_item;

/* The item's content, inflated. EXIF may start with "Exif\0\0". The bytes are lent until a call for another frame. */
NNCODEC_API nncodec_status nncodec_metadata(nncodec_decoder *decoder, uint32_t frame, nncodec_item item,
                                            nncodec_bytes *content);

typedef struct {
    nncodec_bytes name; /* UTF-8, such as "text/Title" */
    nncodec_bytes value;
} nncodec_property;

/* The frame's named values, in the file's order. They are lent until a call for another frame. */
NNCODEC_API nncodec_status nncodec_properties(nncodec_decoder *decoder, uint32_t frame,
                                              const nncodec_property **properties, uint32_t *count);

typedef enum { NNCODEC_NO_MODEL = 0, NNCODEC_YCBCR = 1, NNCODEC_LAB = 2, NNCODEC_HSV = 3 } nncodec_colour_model;

/* What the properties say that three NNCODEC_BANDS of uint8 are. Any other frame has no model. */
NNCODEC_API nncodec_status nncodec_describe_model(nncodec_decoder *decoder, uint32_t frame,
                                                  nncodec_colour_model *model);

/* Red, green, blue and alpha for each entry. A frame without a palette has no entries. */
NNCODEC_API nncodec_status nncodec_palette(nncodec_decoder *decoder, uint32_t frame, uint8_t palette[256][4],
                                           uint32_t *entries);

#define NNCODEC_MAX_SECTIONS 64
#define NNCODEC_HEAD (-1)

typedef struct {
    uint32_t kind;         /* usually a letter */
    size_t offset, size;   /* in the file, with the kind, length and checksum */
    nncodec_bytes payload; /* in the file's own bytes */
} nncodec_section;

/* The sections of one tile, or of NNCODEC_HEAD, with their checksums checked. */
NNCODEC_API nncodec_status nncodec_sections(nncodec_decoder *decoder, uint32_t frame, int32_t tile,
                                            nncodec_section sections[NNCODEC_MAX_SECTIONS], uint32_t *count);

/* ---- Decoding ---- */

typedef enum {
    /* The frame's samples, bit for bit, in this machine's byte order and with the bands of a pixel together. */
    NNCODEC_STORED = 0,
    /* Four bytes a pixel, not premultiplied. The palette and the colour key are applied, and CMYK is converted without
     * a profile. Of NNCODEC_BANDS, one band is shown as grey, but a colour model is converted: YCbCr and HSV to the
     * frame's RGB, and LAB to sRGB. A grey that is NaN or nodata is transparent. Colour profiles and orientation are
     * left to the caller. */
    NNCODEC_RGBA8 = 1
} nncodec_output;

typedef struct {
    uint32_t frame;
    nncodec_output output;
    uint32_t preview; /* not 0: the frame's preview. That it shows the same picture is only the encoder's word */

    /* A box, for which only the tiles under it are read if the frame stands alone. A width or height of 0 reaches to
     * the edge. */
    uint32_t left, top, width, height;

    /* For NNCODEC_RGBA8: which of NNCODEC_BANDS, and the values that become 0 and 255. If those are equal, uint8 and
     * uint16 run from 0 to the "peak" property or else the type's greatest value. Other types, and uint16 bands
     * without a peak, run from the frame's least finite value to its greatest. With a colour model, a band other than 0
     * or any range asks for that one band: for the first, give 0 to 255. */
    uint32_t band;
    double low, high;

    /* Where to put the picture: `size` bytes, in rows `stride` bytes apart (0: with no gap), aligned for a sample.
     * If `pixels` is NULL, the library lends the memory until the next nncodec_decode. */
    void *pixels;
    size_t size, stride;
} nncodec_request;

typedef struct {
    void *pixels;
    uint32_t width, height;
    size_t stride, size; /* in bytes */
    double low, high;    /* the range that NNCODEC_RGBA8 used */
} nncodec_picture;

/* The width, height, stride and size of the picture, for a caller that allocates it. It fails past max_memory. */
NNCODEC_API nncodec_status nncodec_measure(nncodec_decoder *decoder, const nncodec_request *request,
                                           nncodec_picture *picture);

/* Every frame is a whole picture, and nothing is blended. Frames may be asked for in any order. The decoder keeps the
 * last frame of an animation, so stepping forward decodes each once. After a failure, the pixels may hold anything. */
NNCODEC_API nncodec_status nncodec_decode(nncodec_decoder *decoder, const nncodec_request *request,
                                          nncodec_picture *picture);

/* Checks what decoding a frame passes over: its deflated metadata, and its preview. A file is valid if this and
 * nncodec_decode succeed for every frame. */
NNCODEC_API nncodec_status nncodec_check(nncodec_decoder *decoder, uint32_t frame);

#ifdef __cplusplus
}
#endif

#endif
