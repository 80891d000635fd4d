/* An input is a file. Its hash draws the limits and the requests, so a finding repeats itself. */
#include <sanitizer/asan_interface.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "nncodec.c" /* NOLINT(bugprone-suspicious-include) */

#include "mutator.c" /* NOLINT(bugprone-suspicious-include) */

#define POOL_BYTES (1 << 28)
#define GAP 128
#define MOST_FRAMES 6
#define REQUIRE(condition) ((condition) ? (void)0 : (fprintf(stderr, "broken: %s\n", #condition), abort()))

/* malloc is slow under the sanitizer, so blocks come from one pool, with gaps, and are not used twice for an input. */
static _Alignas(64) uint8_t pool[POOL_BYTES];
static size_t pool_used, blocks_held, blocks_until_failure;
static uint64_t state, pictures;

static uint32_t draw(uint32_t below) {
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(state >> 33) % below;
}

__attribute__((no_sanitize("address", "undefined", "coverage"))) static uint64_t hash_of(const uint8_t *data, size_t size) {
    uint64_t hash = size;
    while (size--) {
        hash = hash * 31 + data[size];
    }
    return hash;
}

static uint8_t *take_block(size_t size) {
    if (size > POOL_BYTES - pool_used - (size_t)3 * GAP || pool_used > POOL_BYTES / 2) {
        return NULL;
    }
    uint8_t *block = pool + pool_used + GAP;
    pool_used += GAP + (size + GAP - 1) / GAP * GAP;
    __asan_unpoison_memory_region(block, size);
    return block;
}

static void *allocate(void *user, size_t size) {
    uint8_t *block = --blocks_until_failure ? take_block(size + sizeof size * 8) : NULL;
    (void)user;
    if (!block) {
        return NULL;
    }
    blocks_held++;
    memcpy(block, &size, sizeof size);
    __asan_poison_memory_region(block, sizeof size * 8);
    return block + sizeof size * 8;
}

static void release(void *user, void *memory) {
    size_t size, *start = (size_t *)memory - 8;
    (void)user;
    REQUIRE(!__asan_address_is_poisoned(memory));
    __asan_unpoison_memory_region(start, sizeof size);
    size = *start;
    __asan_poison_memory_region(start, (size + sizeof size * 8 + 7) / 8 * 8);
    blocks_held--;
}

/* As threads might, but in a known order. */
static void run_backward(void *user, nncodec_task task, void *job, uint32_t count, uint32_t threads) {
    (void)user;
    while (count--) {
        task(job, count, count % threads);
    }
}

static int succeeds(nncodec_decoder *decoder, nncodec_status status) {
    REQUIRE(!status || (status == nncodec_last_error(decoder)->status && status != NNCODEC_BAD_ARGUMENT));
    return !status;
}

static void touch(nncodec_bytes bytes) { REQUIRE(!__asan_region_is_poisoned((void *)bytes.data, bytes.size)); }

static void read_metadata(nncodec_decoder *decoder, uint32_t number, const nncodec_frame *frame) {
    nncodec_section sections[NNCODEC_MAX_SECTIONS];
    const nncodec_property *properties;
    nncodec_colour_model model;
    nncodec_bytes content;
    nncodec_array array;
    uint8_t palette[256][4];
    uint32_t count;
    succeeds(decoder, nncodec_metadata(decoder, number, (nncodec_item) "iexc"[draw(4)], &content));
    touch(content);
    succeeds(decoder, nncodec_properties(decoder, number, &properties, &count));
    while (count--) {
        touch(properties[count].name);
        touch(properties[count].value);
    }
    succeeds(decoder, nncodec_sections(decoder, number, (int32_t)draw(frame->tiles + 1) - 1, sections, &count));
    while (count--) {
        touch(sections[count].payload);
    }
    succeeds(decoder, nncodec_describe_model(decoder, number, &model));
    succeeds(decoder, nncodec_describe_array(decoder, number, &array));
    succeeds(decoder, nncodec_palette(decoder, number, palette, &count));
}

/* A box, in our own memory and with gaps between its rows, holds what the whole picture does. */
static void compare_box(nncodec_decoder *decoder, nncodec_request request, nncodec_picture whole) {
    size_t pixel = whole.stride / whole.width;
    uint8_t *kept = take_block(whole.size);
    nncodec_picture box;
    if (!kept) {
        return;
    }
    memcpy(kept, whole.pixels, whole.size);
    request.left = draw(whole.width);
    request.top = draw(whole.height);
    request.width = 1 + draw(whole.width - request.left);
    request.height = 1 + draw(whole.height - request.top);
    request.stride = request.width * pixel + (size_t)8 * draw(3);
    request.size = request.stride * (request.height - 1) + request.width * pixel;
    request.pixels = take_block(request.size);
    if (request.pixels && succeeds(decoder, nncodec_decode(decoder, &request, &box))) {
        for (size_t y = 0; y < box.height; y++) {
            const uint8_t *row = kept + (request.top + y) * whole.stride + request.left * pixel;
            REQUIRE(!memcmp((uint8_t *)box.pixels + y * box.stride, row, box.width * pixel));
        }
    }
}

static int read_frame(nncodec_decoder *decoder, uint32_t number) {
    nncodec_request request = {.frame = number, .output = (nncodec_output)draw(2)};
    nncodec_picture picture;
    nncodec_frame frame;
    if (!succeeds(decoder, nncodec_describe_frame(decoder, number, &frame))) {
        return 0;
    }
    if (!draw(2)) {
        read_metadata(decoder, number, &frame);
        succeeds(decoder, nncodec_check(decoder, number));
    }
    request.preview = frame.preview_width && draw(2);
    request.band = frame.layout == NNCODEC_BANDS ? draw(frame.bands) : 0;
    request.high = draw(8) ? 0 : draw(1000);
    if (!succeeds(decoder, nncodec_decode(decoder, &request, &picture))) {
        return 0;
    }
    if (!draw(4)) {
        compare_box(decoder, request, picture);
    }
    return 1;
}

/* Most inputs get little work, which is enough for the container, so that millions can be tried. */
static nncodec_options draw_options(void) {
    uint32_t lot = draw(1024);
    nncodec_options options = {allocate, release, run_backward, 1 + draw(3), NULL, 0, 0, NNCODEC_WIDEST};
    options.max_work = lot == 0 ? 30000000 : lot < 32 ? 1000000 : 30000;
    options.max_memory = lot < 32 ? 1 << 25 : 1 << 19;
    blocks_until_failure = draw(16) ? 0 : 1 + draw(12);
    return options;
}

static void print_count(void) { (void)fprintf(stderr, "stat::pictures_decoded: %llu\n", (unsigned long long)pictures); }

int LLVMFuzzerInitialize(int *count, char ***arguments) {
    (void)count, (void)arguments;
    __asan_poison_memory_region(pool, sizeof pool);
    return atexit(print_count);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    nncodec_decoder *decoder;
    nncodec_file file;
    int has_picture = 0;
    state = hash_of(data, size);
    nncodec_options options = draw_options();
    nncodec_open(data, size, &options, &decoder);
    if (succeeds(decoder, nncodec_describe(decoder, &file))) {
        int is_in_order = draw(4) != 0;
        for (uint32_t step = 0; step < file.frames && step < MOST_FRAMES; step++) {
            has_picture |= read_frame(decoder, is_in_order ? step : draw(file.frames));
        }
    }
    nncodec_close(decoder);
    REQUIRE(!blocks_held);
    __asan_poison_memory_region(pool, pool_used);
    pool_used = 0;
    pictures += (uint64_t)has_picture;
    return 0;
}
