/* Notices numbers such as -9999 that stand for gaps. */
#ifndef AURAKNN_SENTINELS_H
#define AURAKNN_SENTINELS_H

#include "cmm/model.h"
#include "source/source.h"

/* Refuses detected columns that hold one. The model's minima spare a clean table any reading. */
Status source_check_sentinels(Source *source, const Model *model);

#endif
