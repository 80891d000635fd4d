/* POSIX threads for nncodec_options. */
#ifndef NNCODEC_THREADS_H
#define NNCODEC_THREADS_H

#include "nncodec.h"

/* Sets `run`, and `threads` to the number of processors. */
void nncodec_use_threads(nncodec_options *options);

#endif
