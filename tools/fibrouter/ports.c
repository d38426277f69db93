/* SPDX-License-Identifier: MIT */
/* Finding the interfaces, and checking that they are ours to forward for. */
#include "fibrouter/ports.h"

#include <errno.h>
#include <net/if.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "common/cli.h"
#include "fibrouter/system.h"

/* A setting that this kernel lacks is off. */
static void refuse_setting(const char *port, const char *family, const char *conf, const char *name)
{
	char path[128];

	snprintf(path, sizeof(path), "/proc/sys/net/%s/conf/%s/%s", family, conf, name);
	FILE *file = fopen(path, "re");
	if (!file)
		return;
	const int value = fgetc(file);
	fclose(file);
	if (value != '0')
		cli_die("the kernel forwards for %s too, so each packet would leave twice; turn "
			"that "
			"off with: sysctl -w %s=0",
			port, path + strlen("/proc/sys/"));
}

static void read_mac(struct port *port)
{
	const int fd = must(socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0), "open a socket");
	uint8_t mac[MAC_SIZE];
	const int status = read_ethernet_address(fd, port->ifindex, mac);

	if (status < 0 && errno == EMEDIUMTYPE)
		cli_die("%s is not an Ethernet interface", port->name);
	must(status, "read a hardware address");
	close(fd);
	port_set_mac(port, mac);
}

void ports_add(struct ports *ports, const char *name)
{
	const uint32_t ifindex = strlen(name) < IF_NAMESIZE ? if_nametoindex(name) : 0;
	char primary[IF_NAMESIZE]; /* @name may be an alternative one, which /proc does not know */

	if (!ifindex || !if_indextoname(ifindex, primary))
		cli_die("there is no interface '%s'", name);
	if (ports_find(ports, ifindex) >= 0)
		cli_die("%s is named twice", name);
	if (ports->count == MAX_PORTS)
		cli_die("there can be at most %d interfaces", MAX_PORTS);

	struct port *port = &ports->port[ports->count++];
	port->name = name;
	port->ifindex = ifindex;
	read_mac(port);
	refuse_setting(name, "ipv4", primary, "forwarding");
	/* An interface's own IPv6 "forwarding" only makes it act as a router towards neighbours. */
	refuse_setting(name, "ipv6", "all", "forwarding");
	refuse_setting(name, "ipv6", primary, "force_forwarding");
}

int ports_find(const struct ports *ports, uint32_t ifindex)
{
	for (size_t i = 0; i < ports->count; i++) {
		if (ports->port[i].ifindex == ifindex)
			return (int)i;
	}
	return -1;
}

void port_set_mac(struct port *port, const void *mac)
{
	uint64_t word = 0;

	memcpy(&word, mac, MAC_SIZE);
	atomic_store_explicit(&port->mac, word, memory_order_relaxed);
}

void port_get_mac(const struct port *port, uint8_t mac[MAC_SIZE])
{
	const uint64_t word = atomic_load_explicit(&port->mac, memory_order_relaxed);

	memcpy(mac, &word, MAC_SIZE);
}
