/* SPDX-License-Identifier: MIT */
/* An unordered list that its items are embedded in, for writers only. Its head is one pointer. */
#ifndef FIB_ROUTER_CHAIN_H
#define FIB_ROUTER_CHAIN_H

struct chain {
	struct chain *next, **back;
};

static inline void chain_add(struct chain **head, struct chain *item)
{
	*item = (struct chain){*head, head};
	if (*head)
		(*head)->back = &item->next;
	*head = item;
}

static inline void chain_remove(struct chain *item)
{
	*item->back = item->next;
	if (item->next)
		item->next->back = item->back;
}

#endif
