// The one header that a test of the extension includes.
#ifndef TESTS_TEST_H
#define TESTS_TEST_H

#include "support/database.h"
#include "support/exact.h"
#include "support/oracle.h"
#include "support/random.h"
#include "support/scratch.h"
#include "support/suite.h"

#endif
