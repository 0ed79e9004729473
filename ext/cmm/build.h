#ifndef AURAKNN_BUILD_H
#define AURAKNN_BUILD_H

#include "cmm/model.h"

/*
 * Trains and fills a settled model from all the source's rows. If their values fit in `budget` bytes, they
 * stay in its cache. If not, it reads the source twice and orders the rows in runs that do fit.
 */
Status model_build(const Layout *layout, RowSource *source, uint64_t budget, uint32_t threads, Model **built);

#endif
