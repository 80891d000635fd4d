/* The functions of nncodec.h, over the kernels in pillow_nncodec/library. It only translates structs and faults.
   tools/c pastes it into nncodec.c, and puts the generated code where kernels.c is included. */
#include "nncodec.h"

#include <kernels.c> /* NOLINT(bugprone-suspicious-include) */

#ifndef NNCODEC_NO_LIBC
#include <stdlib.h>
#endif

struct nncodec_decoder {
    nncodec_options options;
    nncodec_error error;
    int is_open;
    struct nncodec_lib_Decoder kernel;
};

/* ---- Errors ---- */

static char *append_text(char *at, const char *end, const char *text) {
    while (*text && at + 1 < end) {
        *at++ = *text++;
    }
    *at = 0;
    return at;
}

static char *append_number(char *at, const char *end, uint64_t number) {
    char digits[21] = {0};
    char *first = digits + sizeof digits - 1;
    do {
        *--first = (char)('0' + number % 10);
        number /= 10;
    } while (number);
    return append_text(at, end, first);
}

static void compose_message(nncodec_error *error, const char *cause, int kind) {
    const char *end = error->message + sizeof error->message;
    char *at = append_text(append_text(error->message, end, error->name), end, ": ");
    if (error->status == NNCODEC_UNSUPPORTED) {
        at = append_text(at, end, "a later version of the format is needed for ");
    } else if (error->status == NNCODEC_MALFORMED && kind) {
        const char letter[] = {(char)kind, 0}; /* only a known kind has a payload that can be malformed */
        at = append_text(append_text(append_text(at, end, "bad section "), end, letter), end, ": ");
    }
    at = append_text(at, end, cause);
    if (error->rule[0]) {
        at = append_text(append_text(append_text(at, end, " ("), end, error->rule), end, " at byte ");
        append_text(append_number(at, end, error->offset), end, ")");
    }
}

/* Keep a fault as the last error, and give its status. */
static nncodec_status report(nncodec_decoder *decoder, int64_t fault) {
    const struct nncodec_wording *wording = nncodec_wordings;
    nncodec_error *error = &decoder->error;
    int kind = 0;
    if (!fault) {
        return NNCODEC_OK;
    }
    while (wording->fault && wording->fault != fault % nncodec_IN_SECTION) {
        wording++;
    }
    error->status = wording->status;
    error->offset = wording->rule[0] ? (uint64_t)fault >> nncodec_lib_OFFSET_SHIFT : 0;
    if (wording->rule[0] && fault & nncodec_IN_SECTION) {
        kind = decoder->kernel.cursor.reader.file.data[error->offset];
    }
    append_text(error->name, error->name + sizeof error->name, wording->name);
    append_text(error->rule, error->rule + sizeof error->rule, wording->rule);
    compose_message(error, wording->cause, kind);
    return error->status;
}

/* Every call on a decoder that could not be opened fails, and leaves its error as it is. */
#define NNCODEC_CALL(decoder, fault)                                                                                   \
    (!(decoder) || !(decoder)->is_open ? nncodec_last_error(decoder)->status : report(decoder, fault))

NNCODEC_API const nncodec_error *nncodec_last_error(const nncodec_decoder *decoder) {
    static const nncodec_error no_decoder = {NNCODEC_NO_MEMORY, "no_memory", "", 0, "no_memory: there is no decoder"};
    return decoder ? &decoder->error : &no_decoder;
}

/* ---- Opening ---- */

static unsigned char *allocate_for_kernel(void *user, ptrdiff_t size) {
    const nncodec_options *options = (const nncodec_options *)user;
    if (options->allocate && options->release) {
        return (unsigned char *)options->allocate(options->user, (size_t)size);
    }
#ifdef NNCODEC_NO_LIBC
    return NULL;
#else
    return (unsigned char *)malloc((size_t)size);
#endif
}

static void release_for_kernel(void *user, unsigned char *memory) {
    const nncodec_options *options = (const nncodec_options *)user;
    if (options->allocate && options->release) {
        options->release(options->user, memory);
        return;
    }
#ifndef NNCODEC_NO_LIBC
    free(memory);
#endif
}

static void run_for_kernel(void *user, nncodec_lib_Task task, void *job, unsigned count, unsigned threads) {
    const nncodec_options *options = (const nncodec_options *)user;
    options->run(options->user, task, job, count, threads);
}

static int64_t at_most(uint64_t value, int64_t limit) { return value < (uint64_t)limit ? (int64_t)value : limit; }

static int64_t open_kernel(nncodec_decoder *decoder, const void *data, size_t size) {
    const nncodec_options *options = &decoder->options;
    struct nncodec_lib_Host *host = &decoder->kernel.host;
    if (!options->allocate != !options->release || (unsigned)options->instructions > NNCODEC_AVX512 ||
        (size && !data) || size > PTRDIFF_MAX) {
        return nncodec_lib_BAD_OPTION;
    }
    host->user = &decoder->options;
    host->allocate = allocate_for_kernel;
    host->release = release_for_kernel;
    host->run = run_for_kernel;
    host->threads = options->run && options->threads ? (int)at_most(options->threads, nncodec_lib_MAX_TILES) : 1;
    nncodec_choose_layers(host->layers, options->instructions ? (int)options->instructions : NNCODEC_AVX512);
    nncodec_built_in_tables(host->tables);
    return nncodec_lib_open_decoder(&decoder->kernel, (unsigned char *)data, (int64_t)size,
                                    at_most(options->max_memory, nncodec_lib_ENDLESS),
                                    at_most(options->max_work, nncodec_lib_ENDLESS));
}

NNCODEC_API nncodec_status nncodec_open(const void *data, size_t size, const nncodec_options *options,
                                        nncodec_decoder **decoder) {
    nncodec_options chosen;
    nncodec_decoder *made;
    memset(&chosen, 0, sizeof chosen);
    if (options) {
        chosen = *options;
    }
    *decoder = made = (nncodec_decoder *)(void *)allocate_for_kernel(&chosen, sizeof *made);
    if (!made) {
        return NNCODEC_NO_MEMORY;
    }
    memset(made, 0, sizeof *made);
    made->options = chosen;
    made->is_open = report(made, open_kernel(made, data, size)) == NNCODEC_OK;
    return made->error.status;
}

NNCODEC_API void nncodec_close(nncodec_decoder *decoder) {
    if (decoder) {
        nncodec_options options = decoder->options;
        if (decoder->kernel.host.user) {
            nncodec_lib_close_decoder(&decoder->kernel);
        }
        release_for_kernel(&options, (unsigned char *)decoder);
    }
}

#ifdef NNCODEC_TRUST_TABLES
#define NNCODEC_CHECKS_TABLES 0
#else
#define NNCODEC_CHECKS_TABLES 1
#endif

static int64_t set_table(nncodec_decoder *decoder, unsigned format, unsigned char *table, size_t size) {
    if (format > NNCODEC_HPCA || !table || (uintptr_t)table % 8 || size != nncodec_table_sizes[format] ||
        (NNCODEC_CHECKS_TABLES && nncodec_lib_crc32(table, (ptrdiff_t)size) != nncodec_table_checksums[format])) {
        return nncodec_lib_NOT_THE_TABLE;
    }
    decoder->kernel.host.tables[format].data = table;
    decoder->kernel.host.tables[format].size = (ptrdiff_t)size;
    return 0;
}

NNCODEC_API nncodec_status nncodec_set_table(nncodec_decoder *decoder, nncodec_format format, const void *table,
                                             size_t size) {
    return NNCODEC_CALL(decoder, set_table(decoder, format, (unsigned char *)table, size));
}

/* ---- Describing ---- */

NNCODEC_API nncodec_status nncodec_describe(nncodec_decoder *decoder, nncodec_file *file) {
    nncodec_status status = NNCODEC_CALL(decoder, nncodec_lib_select_frame(&decoder->kernel.cursor.reader, 0));
    memset(file, 0, sizeof *file);
    if (!status) {
        const struct nncodec_lib_Reader *reader = &decoder->kernel.cursor.reader;
        file->format = (nncodec_format)reader->file.format;
        file->profile = (nncodec_profile)reader->file.profile;
        file->width = (uint32_t)reader->file.width;
        file->height = (uint32_t)reader->file.height;
        file->frames = (uint32_t)reader->count;
        file->plays = (uint64_t)reader->head.metadata.plays;
    }
    return status;
}

static void describe_metadata(nncodec_frame *out, const struct nncodec_lib_Metadata *metadata) {
    const struct nncodec_lib_ColourSpace *space = &metadata->colour_space;
    const double *density = metadata->dpi[0] > 0 ? metadata->dpi : metadata->aspect;
    memcpy(out->dpi, metadata->dpi, sizeof out->dpi);
    out->aspect = density[0] > 0 ? density[1] / density[0] : 1;
    for (int band = 0; band < metadata->key_values && out->has_colour_key; band++) {
        out->colour_key[band] = (uint16_t)metadata->key[band];
    }
    out->colour_space.has_gamma = (space->flags & nncodec_lib_HAS_GAMMA) != 0;
    out->colour_space.has_chromaticity = (space->flags & nncodec_lib_HAS_CHROMATICITY) != 0;
    out->colour_space.has_srgb = (space->flags & nncodec_lib_HAS_SRGB) != 0;
    out->colour_space.has_cicp = (space->flags & nncodec_lib_HAS_CICP) != 0;
    out->colour_space.gamma = space->gamma;
    out->colour_space.srgb = space->srgb;
    memcpy(out->colour_space.chromaticity, space->chromaticity, sizeof space->chromaticity);
    memcpy(out->colour_space.cicp, space->cicp, sizeof space->cicp);
}

NNCODEC_API nncodec_status nncodec_describe_frame(nncodec_decoder *decoder, uint32_t frame,
                                                  nncodec_frame *description) {
    struct nncodec_lib_Description rest = {0};
    nncodec_status status = NNCODEC_CALL(decoder, nncodec_lib_frame_description(&decoder->kernel, frame, &rest));
    memset(description, 0, sizeof *description);
    if (!status) {
        struct nncodec_lib_Reader *reader = &decoder->kernel.cursor.reader;
        struct nncodec_lib_Frame *own = &reader->head.frame;
        description->width = (uint32_t)own->width;
        description->height = (uint32_t)own->height;
        description->bands = (uint32_t)own->coded.bands;
        description->sample_type = (nncodec_sample_type)own->coded.sample_type;
        description->sample_bytes = (uint32_t)nncodec_sample_bytes(&own->coded);
        description->layout = (nncodec_layout)own->coded.colour;
        description->tiles = (uint32_t)own->tiles;
        description->orientation = (uint32_t)rest.orientation;
        description->preview_width = (uint32_t)rest.preview.right;
        description->preview_height = (uint32_t)rest.preview.bottom;
        description->duration = own->duration;
        description->is_exact = (own->flags & nncodec_lib_EXACT) != 0;
        description->builds_on_previous = (uint8_t)nncodec_lib_builds_on_previous(own);
        description->has_colour_key = (uint8_t)nncodec_lib_has_key(&own->coded, reader->notes.metadata.key_values);
        description->has_nodata = (uint8_t)rest.has_nodata;
        memcpy(description->nodata, &rest.nodata, sizeof description->nodata);
        describe_metadata(description, &reader->notes.metadata);
    }
    return status;
}

NNCODEC_API nncodec_status nncodec_describe_array(nncodec_decoder *decoder, uint32_t frame, nncodec_array *array) {
    struct nncodec_lib_Array found = {0};
    nncodec_status status = NNCODEC_CALL(decoder, nncodec_lib_frame_array(&decoder->kernel, frame, &found));
    array->first_frame = (uint32_t)found.first_frame;
    array->frames = (uint32_t)found.frames;
    array->rank = (uint32_t)found.rank;
    array->row_axis = (uint32_t)found.rows;
    array->column_axis = (uint32_t)found.columns;
    array->is_boolean = (found.flags & nncodec_lib_IS_BOOLEAN) != 0;
    array->was_big_endian = (found.flags & nncodec_lib_WAS_BIG_ENDIAN) != 0;
    memcpy(array->shape, found.shape, sizeof array->shape);
    return status;
}

/* ---- Metadata ---- */

NNCODEC_API nncodec_status nncodec_metadata(nncodec_decoder *decoder, uint32_t frame, nncodec_item item,
                                            nncodec_bytes *content) {
    struct nncodec_Payload found = {0};
    nncodec_status status = NNCODEC_CALL(decoder, nncodec_lib_frame_item(&decoder->kernel, frame, (int)item, &found));
    content->data = found.data;
    content->size = (size_t)found.size;
    return status;
}

NNCODEC_API nncodec_status nncodec_properties(nncodec_decoder *decoder, uint32_t frame,
                                              const nncodec_property **properties, uint32_t *count) {
    nncodec_status status = NNCODEC_CALL(decoder, nncodec_lib_frame_properties(&decoder->kernel, frame));
    /* The kernels' struct has the same members. */
    *properties = status ? NULL : (const nncodec_property *)(void *)decoder->kernel.blobs.properties;
    *count = status ? 0 : (uint32_t)decoder->kernel.blobs.property_count;
    return status;
}

NNCODEC_API nncodec_status nncodec_describe_model(nncodec_decoder *decoder, uint32_t frame,
                                                  nncodec_colour_model *model) {
    int32_t found = 0;
    nncodec_status status = NNCODEC_CALL(decoder, nncodec_lib_frame_model(&decoder->kernel, frame, &found));
    *model = (nncodec_colour_model)found;
    return status;
}

NNCODEC_API nncodec_status nncodec_palette(nncodec_decoder *decoder, uint32_t frame, uint8_t palette[256][4],
                                           uint32_t *entries) {
    struct nncodec_Payload found = {0};
    nncodec_status status = NNCODEC_CALL(decoder, nncodec_lib_frame_palette(&decoder->kernel, frame, &found));
    *entries = (uint32_t)found.size / 4;
    if (found.size) {
        memcpy(palette, found.data, (size_t)found.size);
    }
    return status;
}

NNCODEC_API nncodec_status nncodec_sections(nncodec_decoder *decoder, uint32_t frame, int32_t tile,
                                            nncodec_section sections[NNCODEC_MAX_SECTIONS], uint32_t *count) {
    struct nncodec_lib_Span span = {0};
    nncodec_status status = NNCODEC_CALL(decoder, nncodec_lib_frame_sections(&decoder->kernel, frame, tile, &span));
    *count = status ? 0 : (uint32_t)span.count;
    for (uint32_t at = 0; at < *count; at++) {
        const struct nncodec_Payload *payload = &span.sections[at];
        int64_t end = nncodec_lib_payload_start(span.offsets[at], payload->size) + payload->size;
        sections[at].kind = (uint32_t)payload->kind;
        sections[at].offset = (size_t)span.offsets[at];
        sections[at].size = (size_t)(end + nncodec_lib_CHECKSUM_BYTES - span.offsets[at]);
        sections[at].payload.data = payload->data;
        sections[at].payload.size = (size_t)payload->size;
    }
    return status;
}

/* ---- Decoding ---- */

static int64_t serve(nncodec_decoder *decoder, const nncodec_request *asked, nncodec_picture *picture, int decodes) {
    struct nncodec_lib_Request request;
    struct nncodec_lib_Sink sink;
    int64_t fault;
    if ((unsigned)asked->output > NNCODEC_RGBA8) {
        return nncodec_lib_BAD_OPTION;
    }
    request.frame = asked->frame;
    request.is_rgba = asked->output == NNCODEC_RGBA8;
    request.is_preview = asked->preview != 0;
    request.left = asked->left;
    request.top = asked->top;
    request.width = asked->width;
    request.height = asked->height;
    request.band = asked->band;
    request.low = asked->low;
    request.high = asked->high;
    request.pixels = (unsigned char *)asked->pixels;
    request.size = at_most(asked->size, nncodec_lib_ENDLESS);
    request.stride = at_most(asked->stride, nncodec_lib_ENDLESS);
    fault = decodes ? nncodec_lib_decode_request(&decoder->kernel, &request)
                    : nncodec_lib_measure_request(&decoder->kernel, &request, &sink);
    if (!fault) {
        picture->pixels = request.pixels;
        picture->width = (uint32_t)request.width;
        picture->height = (uint32_t)request.height;
        picture->stride = (size_t)request.stride;
        picture->size = (size_t)request.size;
        picture->low = request.low;
        picture->high = request.high;
    }
    return fault;
}

NNCODEC_API nncodec_status nncodec_measure(nncodec_decoder *decoder, const nncodec_request *request,
                                           nncodec_picture *picture) {
    memset(picture, 0, sizeof *picture);
    return NNCODEC_CALL(decoder, serve(decoder, request, picture, 0));
}

NNCODEC_API nncodec_status nncodec_decode(nncodec_decoder *decoder, const nncodec_request *request,
                                          nncodec_picture *picture) {
    memset(picture, 0, sizeof *picture);
    return NNCODEC_CALL(decoder, serve(decoder, request, picture, 1));
}

NNCODEC_API nncodec_status nncodec_check(nncodec_decoder *decoder, uint32_t frame) {
    return NNCODEC_CALL(decoder, nncodec_lib_check_frame(&decoder->kernel, frame));
}
