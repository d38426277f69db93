/* SPDX-License-Identifier: MIT */
/* The set of names, each with an id that rules can compare. */
#include "router/registry/names.h"

#include "base/hash.h"

static uint32_t hash_name(const struct fib_router *router, const char *text)
{
	char padded[FIB_NAME_SIZE] = {0};
	memcpy(padded, text, strlen(text) + 1);
	return hash_finish(hash_bytes(router->seed, padded, FIB_NAME_SIZE));
}

static bool is_named(const struct set_node *node, const void *text)
{
	return strcmp(CONTAINER_OF(node, const struct link_name, node)->text, text) == 0;
}

struct link_name *fib__name_find(const struct fib_router *router, const char *text)
{
	struct set_node *node =
		fib__set_find(&router->names, hash_name(router, text), is_named, text);
	return node ? CONTAINER_OF(node, struct link_name, node) : NULL;
}

int fib__name_get(struct fib_router *router, const char *text, struct link_name **out)
{
	struct link_name *name = fib__name_find(router, text);
	if (!name) {
		if (fib__set_reserve(&router->names, &router->heap))
			return -ENOMEM;
		name = new_object(router, sizeof(*name));
		if (!name)
			return -ENOMEM;
		if (++router->last_name_id == 0)
			router->last_name_id++;
		*name = (struct link_name){.node.key = hash_name(router, text),
					   .id = router->last_name_id};
		CDS_INIT_LIST_HEAD(&name->rules[0]);
		CDS_INIT_LIST_HEAD(&name->rules[1]);
		memcpy(name->text, text, strlen(text));
		fib__set_insert(&router->names, &name->node);
	}
	name->refs++;
	*out = name;
	return 0;
}

void fib__name_put(struct fib_router *router, struct link_name *name)
{
	if (!name || --name->refs)
		return;
	fib__set_remove(&router->names, &name->node);
	retire_object(router, name, sizeof(*name));
}
