/* Magick Image File Format, the one that ImageMagick reads with frames, timing, 16 bits and metadata together. */
#ifndef NNCODEC_MIFF_H
#define NNCODEC_MIFF_H

#include <stdio.h>

#include "nncodec.h"

/* Writes one frame. It gives NNCODEC_LEFT_OUT, and writes nothing, for samples that ImageMagick cannot hold. */
nncodec_status write_miff(nncodec_decoder *decoder, const nncodec_file *file, uint32_t number, FILE *out);

#endif
