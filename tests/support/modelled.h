// An index made to match an oracle's model, and assertions on what it reports about its table.
#ifndef TESTS_MODELLED_H
#define TESTS_MODELLED_H

#include "support/oracle.h"

// Indexes the random table model.table as `nn`, with the options that spell out the model.
void index_as_modelled(sqlite3 *db, Model model, int bins);

// aura_info gives the oracle's scales, means, deviations and counts.
void expect_true_info(const Oracle *oracle, const char *index);
// aura_problems lists the oracle's wild cells, and as many bad ones as it counts, among the cells with no
// value.
void expect_true_problems(const Oracle *oracle, const char *index);

#endif
