/* Answers that are outlier scores: of one record, or of stored rows from the highest down. */
#ifndef AURAKNN_SCORES_H
#define AURAKNN_SCORES_H

#include "vtab/answer.h"

Status scores_begin(Cursor *cursor);
Status scores_continue(Cursor *cursor);

#endif
