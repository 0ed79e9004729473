/* Answers that are neighbours: the k nearest, one row's distance, or a stream in ever larger batches. */
#ifndef AURAKNN_NEIGHBORS_H
#define AURAKNN_NEIGHBORS_H

#include "vtab/answer.h"

Status neighbors_begin(Cursor *cursor);
Status neighbors_continue(Cursor *cursor);

#endif
