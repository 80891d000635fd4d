/* nncodec.h as a WebAssembly module that holds one file at a time.
 *
 * Each field of an answer goes to JavaScript under its name in C, so that the JavaScript knows no struct's layout. */
#include "nncodec.h"

#define IMPORT(name) __attribute__((import_module("host"), import_name(#name))) host_##name
#define EXPORT(name) __attribute__((export_name(#name))) export_##name

void *IMPORT(allocate)(void *user, size_t size);
void IMPORT(release)(void *user, void *memory);
void IMPORT(number)(const char *name, double value);
void IMPORT(bytes)(const char *name, const void *data, size_t size);

#define NUMBER(from, field) host_number(#field, (double)(from).field)
#define NUMBERS(from, field, count) \
    for (size_t at = 0; at < (count); at++) host_number(#field, (double)(from).field[at])
#define BYTES(from, field) host_bytes(#field, (from).field, sizeof((from).field))
#define SPAN(from, field) host_bytes(#field, (from).field.data, (from).field.size)
#define TRY(call)                         \
    do {                                  \
        nncodec_status status = (call);   \
        if (status) return answer(status); \
    } while (0)

static nncodec_decoder *decoder;

static nncodec_status answer(nncodec_status status) {
    if (status) {
        const nncodec_error *error = nncodec_last_error(decoder);
        BYTES(*error, name), BYTES(*error, rule), BYTES(*error, message), NUMBER(*error, offset);
    }
    return status;
}

static uint64_t limit(double value) { return value < 0x1p63 ? (uint64_t)value : NNCODEC_UNLIMITED; }

int EXPORT(open)(const void *data, size_t size, double max_memory, double max_work) {
    nncodec_options options = {
        .allocate = host_allocate, .release = host_release, .max_memory = limit(max_memory), .max_work = limit(max_work)};
    nncodec_file file;
    TRY(nncodec_open(data, size, &options, &decoder));
    TRY(nncodec_describe(decoder, &file));
    NUMBER(file, format), NUMBER(file, profile), NUMBER(file, width), NUMBER(file, height);
    NUMBER(file, frames), NUMBER(file, plays);
    return NNCODEC_OK;
}

int EXPORT(set_table)(nncodec_format format, const void *table, size_t size) {
    return answer(nncodec_set_table(decoder, format, table, size));
}

int EXPORT(frame)(uint32_t number) {
    nncodec_frame frame;
    TRY(nncodec_describe_frame(decoder, number, &frame));
    NUMBER(frame, width), NUMBER(frame, height), NUMBER(frame, bands), NUMBER(frame, sample_type);
    NUMBER(frame, layout), NUMBER(frame, tiles), NUMBER(frame, orientation), NUMBER(frame, duration);
    NUMBER(frame, preview_width), NUMBER(frame, preview_height), NUMBER(frame, aspect);
    NUMBERS(frame, dpi, 2);
    NUMBER(frame, is_exact), NUMBER(frame, builds_on_previous);
    if (frame.has_colour_key) NUMBERS(frame, colour_key, frame.bands == 3 ? 3 : 1);
    if (frame.has_nodata) BYTES(frame, nodata);
    if (frame.colour_space.has_gamma) NUMBER(frame.colour_space, gamma);
    if (frame.colour_space.has_chromaticity) NUMBERS(frame.colour_space, chromaticity, 8);
    if (frame.colour_space.has_srgb) NUMBER(frame.colour_space, srgb);
    if (frame.colour_space.has_cicp) NUMBERS(frame.colour_space, cicp, 4);
    return NNCODEC_OK;
}

int EXPORT(array)(uint32_t frame) {
    nncodec_array array;
    TRY(nncodec_describe_array(decoder, frame, &array));
    NUMBER(array, first_frame), NUMBER(array, frames), NUMBER(array, row_axis), NUMBER(array, column_axis);
    NUMBER(array, is_boolean);
    NUMBERS(array, shape, array.rank);
    return NNCODEC_OK;
}

int EXPORT(metadata)(uint32_t frame, nncodec_item item) {
    nncodec_bytes content;
    TRY(nncodec_metadata(decoder, frame, item, &content));
    if (content.data) host_bytes("content", content.data, content.size);
    return NNCODEC_OK;
}

int EXPORT(properties)(uint32_t frame) {
    const nncodec_property *properties;
    uint32_t count;
    TRY(nncodec_properties(decoder, frame, &properties, &count));
    for (uint32_t at = 0; at < count; at++) SPAN(properties[at], name), SPAN(properties[at], value);
    return NNCODEC_OK;
}

int EXPORT(model)(uint32_t frame) {
    nncodec_colour_model model;
    TRY(nncodec_describe_model(decoder, frame, &model));
    host_number("model", model);
    return NNCODEC_OK;
}

int EXPORT(palette)(uint32_t frame) {
    uint8_t palette[256][4];
    uint32_t entries;
    TRY(nncodec_palette(decoder, frame, palette, &entries));
    if (entries) host_bytes("palette", palette, 4 * entries);
    return NNCODEC_OK;
}

int EXPORT(sections)(uint32_t frame, int32_t tile) {
    nncodec_section sections[NNCODEC_MAX_SECTIONS];
    uint32_t count;
    TRY(nncodec_sections(decoder, frame, tile, sections, &count));
    for (uint32_t at = 0; at < count; at++)
        NUMBER(sections[at], kind), NUMBER(sections[at], offset), NUMBER(sections[at], size);
    return NNCODEC_OK;
}

int EXPORT(decode)(uint32_t frame, nncodec_output output, uint32_t preview, uint32_t left, uint32_t top, uint32_t width,
                   uint32_t height, uint32_t band, double low, double high) {
    nncodec_request request = {.frame = frame, .output = output, .preview = preview, .left = left, .top = top,
                               .width = width, .height = height, .band = band, .low = low, .high = high};
    nncodec_picture picture;
    TRY(nncodec_decode(decoder, &request, &picture));
    NUMBER(picture, width), NUMBER(picture, height), NUMBER(picture, low), NUMBER(picture, high);
    host_bytes("pixels", picture.pixels, picture.size);
    return NNCODEC_OK;
}

int EXPORT(check)(uint32_t frame) { return answer(nncodec_check(decoder, frame)); }
