/* SPDX-License-Identifier: MIT */
/* Each name points back at its link. A resync can leave it on a stale link's list as well. */
#include "router/link/naming.h"

#include "router/registry/names.h"
#include "router/rule/by_link.h"

static size_t altnames_size(size_t count)
{
	return sizeof(struct altnames) + count * sizeof(struct link_name *);
}

static bool is_listed(const struct altnames *names, const struct link_name *name)
{
	for (size_t i = 0; names && i < names->count; i++)
		if (names->at[i] == name)
			return true;
	return false;
}

/* Let go of a name that @link had, and may have again. */
static void drop(struct fib_router *router, const struct link *link, struct link_name *name)
{
	if (name && name->link == link && name != link->name && !is_listed(link->altnames, name))
		PUBLISH(name->link, NULL);
	fib__name_put(router, name);
}

/* A stale link may have had @name until now. */
static void claim(struct fib_router *router, struct link *link, struct link_name *name)
{
	struct link *bearer = name->link;
	PUBLISH(name->link, link);
	if (bearer != link)
		fib__by_link_follow(router, bearer);
}

void fib__link_take_name(struct fib_router *router, struct link *link, struct link_name *name)
{
	struct link_name *old = link->name;
	const bool is_new = name != old || name->link != link;
	claim(router, link, name);
	PUBLISH(link->name, name);
	drop(router, link, old);
	if (is_new)
		fib__by_link_follow(router, link);
}

bool fib__link_has_altnames(const struct link *link, const char *const *texts, size_t n)
{
	const size_t count = link->altnames ? link->altnames->count : 0;
	size_t at = 0;
	for (size_t i = 0; i < n; i++) {
		if (!name_fits(texts[i]))
			continue;
		const struct link_name *name = at < count ? link->altnames->at[at++] : NULL;
		if (!name || name->link != link || strcmp(name->text, texts[i]) != 0)
			return false;
	}
	return at == count;
}

static void take_altnames(struct fib_router *router, struct link *link, struct altnames *names)
{
	struct altnames *old = link->altnames;
	for (size_t i = 0; names && i < names->count; i++)
		claim(router, link, names->at[i]);
	PUBLISH(link->altnames, names);
	if (!old)
		return;
	for (size_t i = 0; i < old->count; i++)
		drop(router, link, old->at[i]);
	retire_object(router, old, altnames_size(old->count));
}

static int add_altname(struct fib_router *router, const struct link *link, struct altnames *names,
		       const char *text)
{
	const struct link_name *known = fib__name_find(router, text);
	if (known && (name_is_taken(known, link) || known == link->name || is_listed(names, known)))
		return -EEXIST;
	const int error = fib__name_get(router, text, &names->at[names->count]);
	names->count += !error;
	return error;
}

int fib__link_set_altnames(struct fib_router *router, struct link *link, const char *const *texts,
			   size_t n)
{
	size_t count = 0;
	for (size_t i = 0; i < n; i++)
		count += name_fits(texts[i]);
	if (!count) {
		take_altnames(router, link, NULL);
		fib__by_link_follow(router, link);
		return 0;
	}
	int error = count > FIB_MAX_ALTNAMES ? -ENOSPC : fib__may_grow(router);
	struct altnames *names = error ? NULL : new_object(router, altnames_size(count));
	if (!names)
		return error ? error : -ENOMEM;
	names->count = 0;
	for (size_t i = 0; i < n && !error; i++)
		if (name_fits(texts[i]))
			error = add_altname(router, link, names, texts[i]);
	if (!error) {
		take_altnames(router, link, names);
		fib__by_link_follow(router, link);
		return 0;
	}
	for (size_t i = 0; i < names->count; i++)
		fib__name_put(router, names->at[i]);
	free_object(router, names, altnames_size(count));
	return error;
}

/* Readers that are on their way through may still follow its own name. */
void fib__link_drop_names(struct fib_router *router, struct link *link)
{
	take_altnames(router, link, NULL);
	if (link->name->link == link)
		PUBLISH(link->name->link, NULL);
	fib__name_put(router, link->name);
}
