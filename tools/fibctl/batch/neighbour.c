/* SPDX-License-Identifier: MIT */
/* `ip neighbour`: its changes are read and dropped, since no route depends on them. */
#include "fibctl/batch/inert.h"

int neighbour_command(struct script *s)
{
	int error = 0;

	if (!accept_word(s, "a/dd d/elete r/eplace c/hange f/lush"))
		return refuse_word(s, "neighbour");
	while (more_words(s)) {
		if (accept_word(s, "dev"))
			take_device(s, &error);
		else if (accept_inert(s, INERT_NEIGHBOUR))
			continue;
		else if (accept_word(s, "to") || at_prefix(s))
			take_prefix(s);
		else
			refuse_word(s, "neighbour");
	}
	return error;
}
