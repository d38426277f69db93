/* SPDX-License-Identifier: MIT */
/* Listings that are made for people, and vary by release. They are told apart only to be refused.
 */
#include "routefile/text.h"

#define BIRD "BIRD's console listing; have it write an MRT dump instead, with birdc mrt dump table"
#define SHOW_ROUTE                                                                                 \
	"the console listing of FRR or a Cisco-like router; from FRR, use show ip route json, or " \
	"an MRT dump; from others, export the prefixes as CSV"
#define JUNOS "the console listing of Junos; export the prefixes as CSV, or use an MRT dump"

static const struct {
	const char *mark;
	const char *listing;
	bool in_route; /* it is telling even after a prefix, where a label could hold the others */
} marks[] = {
	{"unicast [", BIRD, true},
	{"] * (", BIRD, true},
	{"Table master", BIRD, false},
	{"Codes: ", SHOW_ROUTE, false},
	{"] via ", SHOW_ROUTE, false},
	{" is directly connected", SHOW_ROUTE, false},
	{"Gateway of last resort", SHOW_ROUTE, false},
	{"BGP table version is", SHOW_ROUTE, false},
	{", ubest/mbest: ", SHOW_ROUTE, true},
	{" destinations, ", JUNOS, false},
	{"  *[", JUNOS, true},
	{"Active Routes:", "the listing of Windows' route print; export the prefixes as CSV",
	 false},
	{"Kernel IPv6 routing table", "the listing of route -6; use ip -6 route", false},
};

int console_refuse(struct text *t, const struct line *line, bool is_route)
{
	/* After a tab comes a label, whatever it holds, so that every dump reads back. */
	if (is_route && line->separator == '\t')
		return 0;
	for (size_t i = 0; i < sizeof(marks) / sizeof(marks[0]); i++) {
		if ((marks[i].in_route || !is_route) &&
		    memmem(line->all.at, line->all.length, marks[i].mark, strlen(marks[i].mark)))
			return reader_fail(t->reader, "this is %s", marks[i].listing);
	}
	return 0;
}
