/* The names that the manual's fragments of C take for granted; see test_manual.py. */
#pragma once

#include <stdio.h>
#include <temper/temper.h>

extern temper_queue* queue;
extern temper_buffer* buffer;
extern temper_view b, c;
extern temper_scalar zero;
extern int64_t m, k;
