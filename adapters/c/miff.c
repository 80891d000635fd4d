#include "miff.h"

#include <string.h>

/* Faults in writing are left for ferror. */
#define PRINT(...) ((void)fprintf(out, __VA_ARGS__))

enum { PROFILES = 3, MICROSECONDS_IN_TICK = 10000 };

static const char *const profile_names[PROFILES] = {"icc", "exif", "xmp"};
static const nncodec_item profile_items[PROFILES] = {NNCODEC_ICC, NNCODEC_EXIF, NNCODEC_XMP};
static const char *const points[] = {"white-point", "red-primary", "green-primary", "blue-primary"};
static const char *const orientations[] = {"TopLeft", "TopRight", "BottomRight", "BottomLeft",
                                           "LeftTop", "RightTop", "RightBottom", "LeftBottom"};

static void write_big_endian(uint32_t value, uint32_t bytes, FILE *out) {
    while (bytes--) {
        (void)putc((int)(value >> 8 * bytes & 255), out);
    }
}

/* Bare braces, because in a field's value ImageMagick misses an escape that follows an escaped brace. */
static void write_comment(nncodec_bytes comment, FILE *out) {
    PRINT("{");
    for (size_t at = 0; at < comment.size && comment.data[at]; at++) {
        PRINT(comment.data[at] == '}' || comment.data[at] == '\\' ? "\\%c" : "%c", comment.data[at]);
    }
    PRINT("}\n");
}

static void write_fields(const nncodec_file *file, const nncodec_frame *frame, FILE *out) {
    int has_alpha = frame->layout == NNCODEC_GREY_ALPHA || frame->layout == NNCODEC_RGB_ALPHA || frame->has_colour_key;
    const nncodec_colour_space *stated = &frame->colour_space;
    int is_linear = stated->has_gamma && stated->gamma > 0.75 && !stated->has_srgb; /* as ImageMagick takes a PNG */
    const char *colours = is_linear ? "RGB" : "sRGB", *grey = is_linear ? "LinearGray" : "Gray";
    const char *space = frame->layout == NNCODEC_CMYK ? "CMYK" : frame->bands < 3 ? grey : colours;
    PRINT("id=ImageMagick version=1.0\nclass=DirectClass matte=%s colorspace=%s\n", has_alpha ? "True" : "False",
          space);
    PRINT("columns=%u rows=%u depth=%u\n", frame->width, frame->height, 8 * frame->sample_bytes);
    PRINT("orientation=%s\n", orientations[frame->orientation - 1]);
    if (frame->dpi[0] > 0) {
        PRINT("units=PixelsPerInch resolution=%.10gx%.10g\n", frame->dpi[0], frame->dpi[1]);
    }
    if (stated->has_gamma) {
        PRINT("gamma=%.10g\n", stated->gamma);
    }
    for (size_t at = 0; at < 4 && stated->has_chromaticity; at++) {
        PRINT("%s=%.10g,%.10g\n", points[at], stated->chromaticity[2 * at], stated->chromaticity[2 * at + 1]);
    }
    if (frame->duration >= 0) { /* in hundredths of a second where that is exact, as some writers assume those */
        int tick = frame->duration % MICROSECONDS_IN_TICK ? 1 : MICROSECONDS_IN_TICK;
        PRINT("delay=%lld ticks-per-second=%d iterations=%llu dispose=Background\n", (long long)frame->duration / tick,
              1000000 / tick, (unsigned long long)file->plays);
    }
}

/* ImageMagick wants the prefix that EXIF has in a JPEG. */
static void write_profile(nncodec_item item, nncodec_bytes content, FILE *out) {
    static const char prefix[] = "Exif\0";
    int lacks_prefix = item == NNCODEC_EXIF && (content.size < 6 || memcmp(content.data, prefix, 6) != 0);
    write_big_endian((uint32_t)content.size + (lacks_prefix ? 6 : 0), 4, out);
    (void)fwrite(prefix, 1, lacks_prefix ? 6 : 0, out);
    (void)fwrite(content.data, 1, content.size, out);
}

static void write_pixels(const nncodec_frame *frame, const nncodec_picture *picture, FILE *out) {
    const uint8_t *bytes = picture->pixels;
    const uint16_t *words = picture->pixels;
    if (frame->sample_bytes == 1 && !frame->has_colour_key) {
        (void)fwrite(bytes, 1, picture->size, out);
        return;
    }
    for (size_t at = 0; at < picture->size / frame->sample_bytes;) {
        int is_key = 1;
        for (uint32_t band = 0; band < frame->bands; band++, at++) {
            uint32_t sample = frame->sample_bytes == 1 ? bytes[at] : words[at];
            is_key = is_key && frame->has_colour_key && sample == frame->colour_key[band];
            write_big_endian(sample, frame->sample_bytes, out);
        }
        write_big_endian(is_key ? 0 : UINT16_MAX, frame->has_colour_key ? frame->sample_bytes : 0, out);
    }
}

nncodec_status write_miff(nncodec_decoder *decoder, const nncodec_file *file, uint32_t number, FILE *out) {
    nncodec_request request = {.frame = number};
    nncodec_picture picture;
    nncodec_frame frame;
    nncodec_colour_model model = NNCODEC_NO_MODEL;
    nncodec_bytes comment, profiles[PROFILES];
    nncodec_status status = nncodec_describe_frame(decoder, number, &frame);
    int has_bands = frame.layout == NNCODEC_BANDS && frame.bands > 1;
    if (!status && has_bands) {
        status = nncodec_describe_model(decoder, number, &model);
    }
    if (!status && (frame.sample_type > NNCODEC_UINT16 || (has_bands && !model))) {
        return NNCODEC_LEFT_OUT;
    }
    if (model || frame.layout == NNCODEC_BILEVEL || frame.layout == NNCODEC_PALETTE ||
        frame.layout == NNCODEC_PALETTE_ALPHA) {
        request.output = NNCODEC_RGBA8;
        frame.layout = NNCODEC_RGB_ALPHA;
        frame.bands = 4;
        frame.has_colour_key = 0;
    }
    for (int at = 0; at < PROFILES && !status; at++) {
        status = nncodec_metadata(decoder, number, profile_items[at], &profiles[at]);
    }
    if (status || nncodec_metadata(decoder, number, NNCODEC_COMMENT, &comment) ||
        nncodec_decode(decoder, &request, &picture)) {
        return status ? status : nncodec_last_error(decoder)->status;
    }
    if (model == NNCODEC_LAB) { /* the pixels are no longer in the ICC profile's space */
        profiles[0].size = 0;
    }
    write_fields(file, &frame, out);
    if (comment.size) {
        write_comment(comment, out);
    }
    for (int at = 0; at < PROFILES; at++) {
        if (profiles[at].size) {
            PRINT("profile=%s\n", profile_names[at]);
        }
    }
    PRINT("\f\n:\032");
    for (int at = 0; at < PROFILES; at++) {
        if (profiles[at].size) {
            write_profile(profile_items[at], profiles[at], out);
        }
    }
    write_pixels(&frame, &picture, out);
    return NNCODEC_OK;
}
