/* SPDX-License-Identifier: MIT */
/* The changes that the table asks for, with any renewal kept in step. */
#include "flat/build.h"
#include "flat/change.h"
#include "flat/index.h"
#include "flat/renew.h"
#include "flat/space.h"

int flat_update(struct flat *flat, const struct item *item, uint64_t before)
{
	if (!flat->view)
		return item->value == VALUE_ABSENT ? 0 : flat_rebuild(flat, 0);

	const int result = change_prefix(flat, item, before, true);
	if (result == REBUILT)
		renew_cancel(flat);
	if (result)
		return MIN(result, 0);
	if (unlikely(flat->renewal || flat->wants_plan)) {
		renew_follow(flat, item, before);
		renew_step(flat);
	}
	return 0;
}

int flat_rebuild(struct flat *flat, size_t expected)
{
	renew_cancel(flat);
	return build_whole(flat, expected);
}

size_t flat_maintain(struct flat *flat, size_t expected)
{
	if (flat->view)
		renew_step(flat);
	else
		(void)flat_rebuild(flat, expected);
	return renew_bytes(flat);
}

void flat_drop(struct flat *flat)
{
	renew_cancel(flat);
	space_close(flat);
}
