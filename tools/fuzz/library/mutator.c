/* Damage that gets past the checksums and the lengths. target.c includes this, after the library. */

#define MOST_SECTIONS 256
#define MOST_GROWTH 16 /* of three lengths, each a uvar */

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);

typedef struct {
    size_t start, payload, size;
} Section;

/* The section at `start`, if it is whole. */
static int find_section(Section *section, uint8_t *data, size_t start, size_t end) {
    struct nncodec_Fields fields = {data + start, (ptrdiff_t)(end - start), 0};
    nncodec_read_u8(&fields);
    int64_t length = nncodec_read_uvar(&fields);
    *section = (Section){start, (size_t)(fields.data - data), (size_t)length};
    return !fields.failed && length + nncodec_lib_CHECKSUM_BYTES <= fields.left;
}

/* Every byte after a header is in a section. Previews, regions and sheets hold more. */
static void repair_checksums(uint8_t *data, size_t start, size_t end, int depth) {
    for (Section section; start < end && find_section(&section, data, start, end);) {
        size_t stop = section.payload + section.size, first = start == nncodec_lib_HEADER_BYTES ? 0 : start;
        if (depth < 3 && data[start] == 'p' && section.size) {
            repair_checksums(data + section.payload + 1, nncodec_lib_HEADER_BYTES, section.size - 1, depth + 1);
        } else if (depth < 3 && (data[start] == 'G' || data[start] == 'S')) {
            repair_checksums(data, section.payload, stop, depth + 1);
        }
        uint32_t checksum = __builtin_bswap32(nncodec_lib_crc32(data + first, (ptrdiff_t)(stop - first)));
        memcpy(data + stop, &checksum, sizeof checksum);
        start = stop + sizeof checksum;
    }
}

/* These two return the growth. */
static ptrdiff_t splice(uint8_t *data, size_t *size, size_t at, size_t removed, const uint8_t *added, size_t count) {
    memmove(data + at + count, data + at + removed, *size - at - removed);
    memcpy(data + at, added, count);
    *size += count - removed;
    return (ptrdiff_t)(count - removed);
}

static ptrdiff_t add_to_uvar(uint8_t *data, size_t *size, size_t at, ptrdiff_t step) {
    struct nncodec_Fields fields = {data + at, (ptrdiff_t)(*size - at), 0};
    uint64_t value = (uint64_t)(nncodec_read_uvar(&fields) + step);
    uint8_t bytes[10];
    size_t count = 0;
    do {
        bytes[count++] = (uint8_t)(value & 127) | (value > 127 ? 128 : 0);
    } while (value >>= 7);
    return splice(data, size, at, (size_t)(fields.data - data) - at, bytes, count);
}

/* Where the frame section states the length of the head or tile that holds `offset`, or 0. */
static size_t find_length(uint8_t *data, size_t size, size_t frame_start, size_t offset) {
    struct nncodec_lib_File file = {data, (int64_t)size, 0, 0, 0, 0};
    struct nncodec_lib_Frame frame;
    if (nncodec_lib_read_header(&file) || nncodec_lib_read_frame(&frame, &file, (int64_t)frame_start)) {
        return 0;
    }
    uint8_t *length = frame.index.data - 1;
    while (length[-1] > 127) {
        length--;
    }
    for (int64_t end = frame.head_end; end <= (int64_t)offset; end += nncodec_read_uvar(&frame.index)) {
        if (!frame.index.left) {
            return 0;
        }
        length = frame.index.data;
    }
    return (size_t)(length - data);
}

/* Mostly change one payload, and put right the lengths around it. */
static size_t change_payload(uint8_t *data, size_t size, size_t max_size, unsigned seed) {
    static uint8_t payload[1 << 16];
    Section sections[MOST_SECTIONS];
    size_t count = 0, start = nncodec_lib_HEADER_BYTES;
    while (count < MOST_SECTIONS && start < size && find_section(&sections[count], data, start, size)) {
        start = sections[count].payload + sections[count].size + nncodec_lib_CHECKSUM_BYTES;
        count++;
    }
    if (!count || seed % 4 == 0 || size + MOST_GROWTH >= max_size || max_size > sizeof payload) {
        return LLVMFuzzerMutate(data, size, max_size);
    }
    const Section *chosen = &sections[seed / 4 % count], *frame = chosen;
    while (frame > sections && data[frame->start] != 'F') {
        frame--;
    }
    size_t length_at = frame == chosen ? 0 : find_length(data, size, frame->start, chosen->start);
    memcpy(payload, data + chosen->payload, chosen->size);
    size_t changed = LLVMFuzzerMutate(payload, chosen->size, chosen->size + max_size - size - MOST_GROWTH);
    ptrdiff_t growth = splice(data, &size, chosen->payload, chosen->size, payload, changed);
    growth += add_to_uvar(data, &size, chosen->start + 1, growth);
    if (length_at) {
        add_to_uvar(data, &size, frame->start + 1, add_to_uvar(data, &size, length_at, growth));
    }
    return size;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed) {
    size = change_payload(data, size, max_size, seed);
    repair_checksums(data, nncodec_lib_HEADER_BYTES, size, 0);
    return size;
}
