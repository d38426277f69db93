/* SPDX-License-Identifier: MIT */
/* The path that a lookup takes through a table. */
#ifndef TOOLS_CTL_EXPLAIN_H
#define TOOLS_CTL_EXPLAIN_H

#include <jansson.h>

#include "fibctl/answers.h"

/* One indented line for each step. */
void explain_print(const struct tables *tables, const struct query *query);

/* An array with an object for each step. */
json_t *explain_json(const struct tables *tables, const struct query *query);

#endif
