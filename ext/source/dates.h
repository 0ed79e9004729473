/* Dates and times, held in days as SQLite's julianday gives them. */
#ifndef AURAKNN_DATES_H
#define AURAKNN_DATES_H

#include "source/reader.h"

KindRecogniser recognise_date;
KindReader read_date;
KindExplainer explain_date;
KindWriter write_date;

/* Whether a person would take it for a date, whatever SQLite makes of it: "01/02/2020", "5 Jan 2020". */
bool text_looks_like_date(Text text);

#endif
