/* A libFuzzer target for one layer. The build puts the layer's freestanding C before this text, and defines
   READ_MODEL, TILE_MEMORY, DECODE_TILE and TRAINED_TABLE, which is a path or "".

   An input is a Description, then sections. Each is a SEPARATOR, a kind and a payload, so that a mutation can change
   a payload's length. inputs.py writes the same layout. */
#include <sanitizer/asan_interface.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Only the core's coverage is to guide the fuzzer. */
#pragma clang attribute push(__attribute__((no_sanitize("address", "undefined", "coverage"))), apply_to = function)

#define SEPARATOR "\xa5\x5a\xc3"
#define REQUIRE(condition) ((condition) ? (void) 0 : (fprintf(stderr, "Broken: %s\n", #condition), abort()))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

enum {
    MOST_SECTIONS = 64,     /* C8 */
    MOST_SAMPLES = 1 << 16, /* for speed. It still holds 2x2 of HPCA's superblocks in RGBA */
    MOST_MEMORY = 1 << 25,  /* likewise, for each arena */
    CHECK_EVERY = 8,        /* inputs, of which one is decoded twice */
};
enum { USES_PREVIOUS = 1, IN_PLACE = 2, WIDE = 4, TALL = 8, MASKED = 16, SHORT_TABLE = 0xf0 };
enum { PADDED = 1, PLANAR = 2, TRANSPOSED = 3, ORDER = 3 }; /* of a layout, with these: */
enum { UPWARD = 4, LEFTWARD = 8, BANDS_REVERSED = 16, ROW_GAPS = 32, PIXEL_GAPS = 64 };

typedef struct {
    uint16_t width, height, tile_width, tile_height, bands; /* each less 1 */
    uint8_t sample_type, colour;
    uint8_t more_width, more_height; /* of the frame than of its tiles */
    uint8_t flags, head_sections;
    uint8_t layout, previous_layout;
    uint8_t detail;    /* of the picture that is there before */
    uint8_t work_bits; /* the budget's logarithm */
} Description;

typedef struct {
    struct nncodec_FrameInfo frame;
    struct nncodec_TileJob job;
    struct nncodec_Payload sections[2 * MOST_SECTIONS];
    uint8_t *allocations[2 * MOST_SECTIONS];
    int count, head_count;
    Description said;
} Case;

typedef struct {
    struct nncodec_Surface surface;
    uint8_t *memory; /* from the lowest sample to the highest, and no more */
    size_t size;
} Canvas;

/* Called through this, the core cannot be inlined into functions that have no sanitizers. */
static volatile struct nncodec_EntryPoints core = {READ_MODEL, TILE_MEMORY, DECODE_TILE};
static uint8_t *trained, *model_memory, *tile_memory, *noise;
static size_t trained_size;
static long tiles_decoded;

static uint64_t mixed(uint64_t hash, uint64_t value) {
    hash = (hash ^ value) * 0x9e3779b97f4a7c15;
    return hash ^ hash >> 29;
}

static uint64_t hashed(uint64_t hash, const uint8_t *bytes, size_t size) {
    while (size--) hash = mixed(hash, *bytes++);
    return hash;
}

/* Any description becomes a frame that keeps C12 to C22, and a small tile of it. */
static void describe(Case *test) {
    static const int bands_of[] = {1, 1, 2, 1, 2, 3, 4, 4};
    const Description *said = &test->said;
    int colour = said->colour % (nncodec_BANDS + 1);
    int is_indexed = colour == nncodec_BILEVEL || colour == nncodec_PALETTE || colour == nncodec_PALETTE_ALPHA;
    int64_t bands = colour == nncodec_BANDS ? said->bands % 4096 + 1 : bands_of[colour];
    int64_t across = (said->tile_width + 1) << (said->flags & WIDE ? 8 : 0);
    int64_t down = (said->tile_height + 1) << (said->flags & TALL ? 8 : 0);
    while (across * down * bands > 1 << 26) *(across > down ? &across : &down) /= 2;
    int64_t width = across + said->more_width, height = down + said->more_height;
    if (MAX(width, height) > 1 << 24 || width * height > 1 << 28 || width * height * bands > 1LL << 31)
        width = across, height = down;
    int type = said->sample_type % (nncodec_FLOAT64 + 1);
    if (type == 3 || (colour != nncodec_GREY && colour != nncodec_BANDS)) type %= 3;
    test->frame = (struct nncodec_FrameInfo){
        is_indexed ? nncodec_UINT8 : type, colour, bands, width, height, across, down,
        said->flags & USES_PREVIOUS};
    width = MIN(said->width + 1, across), height = MIN(said->height + 1, down);
    while (width * height * bands > MOST_SAMPLES) *(width > height ? &width : &height) /= 2;
    test->job = (struct nncodec_TileJob){.width = width, .height = height};
}

/* Each payload ends with its allocation. An odd address shows a misaligned read, and an even one a read before it. */
static void split(Case *test, const uint8_t *at, const uint8_t *end, int is_odd) {
    const size_t gap = sizeof SEPARATOR - 1;
    test->count = 0;
    for (at = memmem(at, end - at, SEPARATOR, gap); at && end - at > gap && test->count < 2 * MOST_SECTIONS;) {
        const uint8_t *start = at + gap + 1;
        at = memmem(start, end - start, SEPARATOR, gap);
        size_t size = (at ? at : end) - start, skipped = is_odd || !size; /* malloc(0) would give a byte */
        uint8_t *copy = test->allocations[test->count] = malloc(skipped + size);
        test->sections[test->count++] = (struct nncodec_Payload){start[-1], memcpy(copy + skipped, start, size), size};
    }
    test->head_count = MIN(MIN(test->said.head_sections, MOST_SECTIONS), test->count);
    test->job.sections = test->sections + test->head_count;
    test->job.count = MIN(test->count - test->head_count, MOST_SECTIONS);
}

/* Dirty and poisoned, so that only what `take` gives can be touched. */
static struct nncodec_Arena dirty_arena(uint8_t *memory, int64_t size, int64_t work, uint64_t junk) {
    __asan_unpoison_memory_region(memory, size);
    if (junk & 256) memset(memory, junk & 512 ? junk : -(junk & 1), size);
    else memcpy(memory, noise + junk % 251, size);
    __asan_poison_memory_region(memory, size);
    return (struct nncodec_Arena){memory, size, 0, work};
}

static int sample_size(const Case *test) {
    static const int sizes[] = {1, 2, 2, 0, 1, 4, 4, 8, 8, 2, 4, 8};
    return sizes[test->frame.sample_type];
}

static Canvas new_canvas(const Case *test, int layout, uint8_t junk) {
    enum { ROW, PIXEL, BAND };
    static const int innermost_first[][3] = {
        {BAND, PIXEL, ROW}, {BAND, PIXEL, ROW}, {PIXEL, ROW, BAND}, {BAND, ROW, PIXEL}};
    int size = sample_size(test), is_padded = (layout & ORDER) == PADDED && test->frame.bands == 3 && size == 1;
    int counts[] = {test->job.height, test->job.width, test->frame.bands + is_padded};
    int is_reversed[] = {layout & UPWARD, layout & LEFTWARD, layout & BANDS_REVERSED && !is_padded};
    ptrdiff_t strides[3], stride = size, first = 0, span = size;
    for (int depth = 0; depth < 3; depth++) {
        int axis = innermost_first[layout & ORDER][depth];
        if (axis == PIXEL && layout & PIXEL_GAPS) stride *= 2;
        if (axis == ROW && layout & ROW_GAPS) stride += size == 8 ? 24 : 12;
        strides[axis] = is_reversed[axis] ? -stride : stride;
        first += is_reversed[axis] ? (counts[axis] - 1) * stride : 0;
        span += (counts[axis] - 1) * stride;
        stride *= counts[axis];
    }
    uint8_t *memory = memset(malloc(span), junk, span);
    return (Canvas){{memory + first, strides[ROW], strides[PIXEL], strides[BAND], is_padded}, memory, span};
}

static uint8_t *pixel_at(struct nncodec_Surface surface, int x, int y) {
    return surface.data + y * surface.row_stride + x * surface.pixel_stride;
}

/* The frame before, or the base layer: from one colour to noise, and the same in any layout. */
static void paint(const Case *test, struct nncodec_Surface surface) {
    int size = sample_size(test), detail = test->said.detail, mask = test->frame.colour == nncodec_BILEVEL ? 1 : -1;
    for (int at = 0; at < test->job.width * test->job.height; at++) {
        int x = at % test->job.width, y = at / test->job.width;
        uint8_t *pixel = pixel_at(surface, x, y);
        uint64_t colour = mixed(x >> (detail >> 4 & 3), (y >> (detail >> 6)) << 16 | 1 << 30) % (1 << (detail & 15));
        for (int band = 0; band < test->frame.bands; band++) {
            uint64_t sample = mixed(colour, (band + 1) << 16) & mask;
            memcpy(pixel + band * surface.band_stride, &sample, size);
        }
        if (surface.is_padded) pixel[3] = 255;
    }
}

/* Hashes the samples, and turns them into junk. If the gaps were left alone, the canvas is then all junk. */
static uint64_t harvest(const Case *test, Canvas canvas, uint8_t junk, int is_whole) {
    uint64_t hash = 0;
    int size = sample_size(test);
    for (int at = 0; at < test->job.width * test->job.height; at++) {
        uint8_t *pixel = pixel_at(canvas.surface, at % test->job.width, at / test->job.width);
        for (int band = 0; band < test->frame.bands; band++) {
            uint8_t *sample = pixel + band * canvas.surface.band_stride;
            hash = hashed(hash, sample, size);
            memset(sample, junk, size);
        }
        if (canvas.surface.is_padded) {
            REQUIRE(pixel[3] == 255 || !is_whole);
            pixel[3] = junk;
        }
    }
    int gaps_are_untouched = canvas.memory[0] == junk && !memcmp(canvas.memory, canvas.memory + 1, canvas.size - 1);
    REQUIRE(gaps_are_untouched);
    return is_whole ? hash : 0;
}

/* What other layers would have decoded: the mask, or the stored frame. */
static Canvas new_input(const Case *test, int sample_type, int colour, int bands, int layout, uint8_t junk) {
    Case input = {.frame = {sample_type, colour, bands}, .job = test->job, .said = test->said};
    Canvas canvas = new_canvas(&input, layout, junk);
    paint(&input, canvas.surface);
    if (bands == 1) canvas.surface.band_stride = 0;
    return canvas;
}

static void check_fault(int fault, int sections) {
    int is_callers = (fault & 15 << 16) == nncodec_CALLER;
    REQUIRE(fault != nncodec_NEEDS_MEMORY);
    REQUIRE(!is_callers || fault == nncodec_OUT_OF_WORK || fault == nncodec_WRONG_TRAINED_TABLE);
    REQUIRE(fault >= 0 && fault / nncodec_IN_SECTION <= sections);
}

static uint64_t decode_tile(
    Case *test, struct nncodec_Model *model, int64_t work, int turn, uint64_t junk, int is_checked) {
    const Description *said = &test->said;
    struct nncodec_TileJob job = test->job;
    int uses_previous = test->frame.uses_previous, is_in_place = said->flags & IN_PLACE ? !turn : turn;
    Canvas out = new_canvas(test, turn ? said->layout + 1 + junk % 127 : said->layout, junk), previous = {0};
    job.out = out.surface;
    if (model->has_base || (uses_previous && is_in_place)) paint(test, job.out);
    if (uses_previous && is_in_place) {
        job.previous = job.out;
    } else if (uses_previous) {
        previous = new_canvas(test, said->previous_layout, junk);
        paint(test, job.previous = previous.surface);
    }
    Canvas mask = {0}, stored = {0};
    int layout = said->previous_layout + turn, mask_bands = said->detail & 1 ? 1 : test->frame.bands;
    if (said->flags & MASKED) mask = new_input(test, nncodec_UINT8, nncodec_BILEVEL, mask_bands, layout, junk);
    if (test->head_count && test->sections[0].kind == 'U')
        stored = new_input(test, model->stored_type, nncodec_BANDS, test->frame.bands, layout, junk);
    job.mask = mask.surface, job.stored = stored.surface;
    uint64_t outcome = 0, before = is_checked ? hashed(0, previous.memory, previous.size) : 0;
    int64_t needed = core.tile_memory(model, &job);
    REQUIRE(needed >= 0);
    if (needed <= MOST_MEMORY) {
        struct nncodec_Arena arena = dirty_arena(tile_memory, needed, work, junk >> 16);
        int fault = core.decode_tile(model, &job, &arena);
        check_fault(fault, job.count);
        REQUIRE(arena.used <= needed);
        REQUIRE(fault || arena.work >= 0);
        __asan_poison_memory_region(tile_memory, needed);
        tiles_decoded += !fault && !turn;
        if (is_checked) {
            outcome = mixed(mixed(harvest(test, out, junk, !fault), fault), arena.work);
            int previous_is_untouched = before == hashed(0, previous.memory, previous.size);
            REQUIRE(previous_is_untouched);
        }
    }
    free(out.memory), free(previous.memory), free(mask.memory), free(stored.memory);
    return outcome;
}

static uint64_t hashed_model(const struct nncodec_Model *model, int64_t size) {
    uint64_t hash = hashed(0, (const uint8_t *) model, sizeof *model);
    for (int64_t at = 0; at < size; at += 8) hash = hash * 3 + *(uint64_t *) (model_memory + at);
    return hash;
}

/* As the package does it. The second turn has other junk and other strides, and must give the same hash. */
static uint64_t decode(Case *test, int turn, uint64_t junk, int is_checked) {
    struct nncodec_Model model = {test->frame, trained, trained_size};
    if (trained && test->said.flags >= SHORT_TABLE) model.trained += trained_size & -8, model.trained_size %= 8;
    struct nncodec_Arena arena = {0};
    int fault = core.read_model(&model, test->sections, test->head_count, &arena);
    REQUIRE(fault != nncodec_OUT_OF_WORK);
    if (fault && fault != nncodec_NEEDS_MEMORY) return check_fault(fault, test->head_count), fault;
    int64_t needed = arena.used;
    REQUIRE(needed >= 0);
    if (needed > MOST_MEMORY) return 0;
    arena = dirty_arena(model_memory, needed, 1LL << MIN(test->said.work_bits, 40), junk >> 32);
    fault = core.read_model(&model, test->sections, test->head_count, &arena);
    check_fault(fault, test->head_count);
    REQUIRE(arena.used <= needed);
    uint64_t outcome = mixed(fault, arena.work), before = is_checked ? hashed_model(&model, needed) : 0;
    if (!fault) {
        REQUIRE(!model.palette_entries || !__asan_region_is_poisoned(model.palette, 4 * model.palette_entries));
        outcome = hashed(outcome, model.palette, 4 * model.palette_entries);
        outcome = mixed(outcome, decode_tile(test, &model, arena.work, turn, junk, is_checked));
        int model_is_untouched = !is_checked || before == hashed_model(&model, needed);
        REQUIRE(model_is_untouched);
    }
    __asan_poison_memory_region(model_memory, needed);
    return outcome;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static Case test;
    if (size < sizeof(Description)) return 0;
    uint64_t hash = hashed(0, data, size); /* in place of chance, so that a finding can be repeated */
    int is_checked = hash % CHECK_EVERY == 0;
    memcpy(&test.said, data, sizeof(Description));
    describe(&test);
    split(&test, data + sizeof(Description), data + size, hash >> 63);
    uint64_t first = decode(&test, 0, mixed(hash, 1), is_checked);
    int two_decodes_agree = !is_checked || first == decode(&test, 1, mixed(hash, 2), is_checked);
    REQUIRE(two_decodes_agree);
    while (test.count) free(test.allocations[--test.count]);
    return 0;
}

static void report(void) { fprintf(stderr, "stat::tiles_decoded: %ld\n", tiles_decoded); }

int LLVMFuzzerInitialize(int *count, char ***arguments) {
    if (*TRAINED_TABLE) {
        FILE *file = fopen(TRAINED_TABLE, "rb");
        REQUIRE(file && !fseek(file, 0, SEEK_END));
        trained = malloc(trained_size = ftell(file));
        rewind(file);
        REQUIRE(fread(trained, 1, trained_size, file) == trained_size && !fclose(file));
    }
    noise = malloc(MOST_MEMORY + 256);
    for (size_t at = 0; at < MOST_MEMORY + 256; at += 8) *(uint64_t *) (noise + at) = mixed(mixed(at, 1), 2);
    __asan_poison_memory_region(model_memory = aligned_alloc(nncodec_ALIGNMENT, MOST_MEMORY), MOST_MEMORY);
    __asan_poison_memory_region(tile_memory = aligned_alloc(nncodec_ALIGNMENT, MOST_MEMORY), MOST_MEMORY);
    return atexit(report);
}

const char *__asan_default_options(void) { return "detect_leaks=0:malloc_context_size=0:quarantine_size_mb=8"; }

#pragma clang attribute pop
