/* SPDX-License-Identifier: MIT */
/* What others need of `ip rule`. */
#ifndef TOOLS_BATCH_RULE_H
#define TOOLS_BATCH_RULE_H

#include "fibctl/batch/script.h"

/* All but its priority, and without a newline. @is_unresolved: no rule is where it goes to. */
void print_rule(const struct script *s, const struct fib_policy *policy, bool is_unresolved);

#endif
