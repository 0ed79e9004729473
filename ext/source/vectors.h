/* The kinds whose cell is a vector: a BLOB in one of four encodings, or a JSON array. */
#ifndef AURAKNN_VECTORS_H
#define AURAKNN_VECTORS_H

#include "source/reader.h"

enum { FLOAT16_SIZE = 2 };

KindRecogniser recognise_float32, recognise_float16, recognise_float64, recognise_int8, recognise_json;
KindReader read_float32, read_float16, read_float64, read_int8, read_json;
KindExplainer explain_float32, explain_float16, explain_float64, explain_int8, explain_json;
KindWriter write_float32, write_float16, write_float64, write_int8, write_json;

#endif
