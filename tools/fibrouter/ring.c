/* SPDX-License-Identifier: MIT */
/*
 * Frames come in a TPACKET_V2 ring, which unlike V3 hands each over at once:
 *
 *   slot:  | tpacket2_hdr | ... | virtio_net_hdr | frame ... |
 *                                                ^ tp_mac
 *
 * A frame that exceeds a slot (a jumbo, or up to 64 KiB of offloaded segments) keeps its place in
 * the ring, and waits whole in the socket's queue. Frames leave by sendmmsg() straight from their
 * slots, which saves the copy into a transmit ring.
 */
#include "fibrouter/ring.h"

#include <errno.h>
#include <linux/filter.h>
#include <net/ethernet.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "fibrouter/system.h"

enum {
	SLOT_SIZE = 2048,
	BLOCK_SLOTS = 32, /* 64 KiB: a whole number of pages everywhere */
	SOCKET_BUFFER = 8 << 20,
	FANOUT_IGNORE_OUTGOING = 0x4000, /* in headers from Linux 6.2; the filter covers for it */
};

static void set_option(int fd, int name, int value)
{
	must(setsockopt(fd, SOL_PACKET, name, &value, sizeof(value)), "set up a packet socket");
}

static int open_socket(void)
{
	const int fd = must(socket(AF_PACKET, SOCK_RAW | SOCK_NONBLOCK | SOCK_CLOEXEC, 0),
			    "open a packet socket");

	set_option(fd, PACKET_VNET_HDR, 1);
	enlarge_buffers(fd, SOCKET_BUFFER);
	return fd;
}

/*
 * Broadcasts, multicasts and ARP are the kernel's, and a VLAN's frames are its interface's. VLAN 0
 * is no VLAN. The kernel has taken the first tag out of the frame, and has left any others in.
 */
static void receive_unicast_ip(int fd)
{
	enum { UNTAGGED = 6, INNER_TAG = 11, ACCEPT = 13, REFUSE };
#define LOAD(what)	 BPF_STMT(BPF_LD | BPF_ABS, (uint32_t)(SKF_AD_OFF + (what)))
#define FROM(at, target) ((target) - (at)-1)
	struct sock_filter code[] = {
		LOAD(SKF_AD_PKTTYPE),
		BPF_JUMP(BPF_JMP | BPF_JEQ, PACKET_HOST, 0, FROM(1, REFUSE)),
		LOAD(SKF_AD_VLAN_TAG_PRESENT),
		BPF_JUMP(BPF_JMP | BPF_JEQ, 0, FROM(3, UNTAGGED), 0),
		LOAD(SKF_AD_VLAN_TAG),
		BPF_JUMP(BPF_JMP | BPF_JSET, VLAN_ID_MASK, FROM(5, REFUSE), 0),
		[UNTAGGED] = LOAD(SKF_AD_PROTOCOL),
		BPF_JUMP(BPF_JMP | BPF_JEQ, ETH_P_IP, FROM(7, ACCEPT), 0),
		BPF_JUMP(BPF_JMP | BPF_JEQ, ETH_P_IPV6, FROM(8, ACCEPT), 0),
		BPF_JUMP(BPF_JMP | BPF_JEQ, ETH_P_8021Q, FROM(9, INNER_TAG), 0),
		BPF_JUMP(BPF_JMP | BPF_JEQ, ETH_P_8021AD, 0, FROM(10, REFUSE)),
		[INNER_TAG] = BPF_STMT(BPF_LD | BPF_H | BPF_ABS, ETHERNET_HEADER),
		BPF_JUMP(BPF_JMP | BPF_JSET, VLAN_ID_MASK, FROM(12, REFUSE), 0),
		[ACCEPT] = BPF_STMT(BPF_RET, UINT32_MAX),
		[REFUSE] = BPF_STMT(BPF_RET, 0),
	};
#undef LOAD
#undef FROM
	const struct sock_fprog program = {.len = sizeof(code) / sizeof(code[0]), .filter = code};

	must(setsockopt(fd, SOL_SOCKET, SO_ATTACH_FILTER, &program, sizeof(program)),
	     "attach a socket filter");
}

static void join_group(int fd, int *group)
{
	const int mode = PACKET_FANOUT_HASH | FANOUT_IGNORE_OUTGOING;
	socklen_t size = sizeof(*group);

	if (*group >= 0) {
		set_option(fd, PACKET_FANOUT, mode << 16 | *group);
		return;
	}
	set_option(fd, PACKET_FANOUT, (mode | PACKET_FANOUT_FLAG_UNIQUEID) << 16);
	must(getsockopt(fd, SOL_PACKET, PACKET_FANOUT, group, &size), "read the fanout group");
	*group &= 0xffff;
}

void ring_open(struct ring *ring, uint32_t ifindex, size_t slot_count, int *group)
{
	const unsigned int blocks = (unsigned int)((slot_count + BLOCK_SLOTS - 1) / BLOCK_SLOTS);
	const struct tpacket_req layout = {.tp_block_size = BLOCK_SLOTS * SLOT_SIZE,
					   .tp_block_nr = blocks,
					   .tp_frame_size = SLOT_SIZE,
					   .tp_frame_nr = blocks * BLOCK_SLOTS};
	const struct sockaddr_ll link = {.sll_family = AF_PACKET,
					 .sll_protocol = htons(ETH_P_ALL),
					 .sll_ifindex = (int)ifindex};
	const int fd = open_socket();

	set_option(fd, PACKET_VERSION, TPACKET_V2);
	set_option(fd, PACKET_COPY_THRESH, 1);
	set_option(fd, PACKET_IGNORE_OUTGOING, 1);
	must(setsockopt(fd, SOL_PACKET, PACKET_RX_RING, &layout, sizeof(layout)), "make a ring");
	*ring = (struct ring){.fd = fd, .ifindex = ifindex, .slot_count = layout.tp_frame_nr};
	ring->slots =
		mmap(NULL, ring->slot_count * SLOT_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	must(ring->slots == MAP_FAILED ? -1 : 0, "map a ring");

	/* Between binding and joining, it would get copies of the other rings' frames. */
	receive_nothing(fd);
	must(bind(fd, (const struct sockaddr *)&link, sizeof(link)), "bind a packet socket");
	if (group)
		join_group(fd, group);
	receive_unicast_ip(fd);
}

void ring_close(struct ring *ring)
{
	munmap(ring->slots, ring->slot_count * SLOT_SIZE);
	close(ring->fd);
}

static struct tpacket2_hdr *slot_at(const struct ring *ring, size_t index)
{
	return (void *)(ring->slots + (ring->next + index) % ring->slot_count * SLOT_SIZE);
}

static bool read_large(const struct ring *ring, struct packet *packet, uint8_t frame[FRAME_MAX])
{
	struct iovec parts[] = {{&packet->offload, sizeof(packet->offload)}, {frame, FRAME_MAX}};
	ssize_t size;

	/* A pending error comes ahead of the queue, once. */
	do
		size = readv(ring->fd, parts, 2);
	while (size < 0 && errno == ENETDOWN);
	packet->frame = frame;
	packet->size = (size_t)size - sizeof(packet->offload);
	return size >= (ssize_t)sizeof(packet->offload);
}

static bool read_slot(struct tpacket2_hdr *slot, struct packet *packet)
{
	packet->frame = (uint8_t *)slot + slot->tp_mac;
	packet->size = slot->tp_snaplen;
	memcpy(&packet->offload, packet->frame - sizeof(packet->offload), sizeof(packet->offload));
	return slot->tp_snaplen == slot->tp_len; /* cut short if the socket's queue was full */
}

static void count_overflow(const struct ring *ring, struct counters *counters)
{
	struct tpacket_stats stats;
	socklen_t size = sizeof(stats);

	if (getsockopt(ring->fd, SOL_PACKET, PACKET_STATISTICS, &stats, &size) == 0)
		count(counters, OVERFLOWED, stats.tp_drops);
}

size_t ring_take(struct ring *ring, struct packet packets[BATCH], struct large_frames *large,
		 struct counters *counters)
{
	size_t n = 0;

	for (; ring->taken < BATCH; ring->taken++) {
		struct tpacket2_hdr *slot = slot_at(ring, ring->taken);
		/* Pairs with the kernel's barrier between filling a slot and handing it over. */
		const uint32_t status = __atomic_load_n(&slot->tp_status, __ATOMIC_ACQUIRE);
		if (!(status & TP_STATUS_USER))
			break;
		packets[n] = (struct packet){.iif = ring->ifindex};
		if (status & TP_STATUS_COPY ? read_large(ring, &packets[n], large->frame[n])
					    : read_slot(slot, &packets[n]))
			n++;
	}
	count(counters, RECEIVED, n);
	count(counters, OVERFLOWED, ring->taken - n);
	if (ring->taken == BATCH) /* a ring that overflowed yields full batches */
		count_overflow(ring, counters);
	return n;
}

void ring_release(struct ring *ring)
{
	for (size_t i = 0; i < ring->taken; i++)
		__atomic_store_n(&slot_at(ring, i)->tp_status, TP_STATUS_KERNEL, __ATOMIC_RELEASE);
	ring->next = (ring->next + ring->taken) % ring->slot_count;
	ring->taken = 0;
}

void ring_clear_error(const struct ring *ring)
{
	int error;
	socklen_t size = sizeof(error);

	getsockopt(ring->fd, SOL_SOCKET, SO_ERROR, &error, &size);
}

void send_queue_open(struct send_queue *queue)
{
	*queue = (struct send_queue){.fd = open_socket()};
	for (size_t i = 0; i < BATCH; i++) {
		queue->links[i].sll_family = AF_PACKET;
		queue->messages[i].msg_hdr = (struct msghdr){.msg_name = &queue->links[i],
							     .msg_namelen = sizeof(queue->links[i]),
							     .msg_iov = queue->parts[i],
							     .msg_iovlen = 2};
	}
}

void send_queue_close(struct send_queue *queue)
{
	close(queue->fd);
}

void send_queue_add(struct send_queue *queue, struct packet *packet, uint32_t ifindex)
{
	const unsigned int i = queue->count++;

	queue->links[i].sll_ifindex = (int)ifindex;
	queue->links[i].sll_protocol = htons(get16(packet->frame + ETHERNET_TYPE));
	queue->parts[i][0] = (struct iovec){&packet->offload, sizeof(packet->offload)};
	queue->parts[i][1] = (struct iovec){packet->frame, packet->size};
}

unsigned int send_queue_flush(struct send_queue *queue)
{
	unsigned int refused = 0;

	for (unsigned int done = 0; done < queue->count;) {
		const int sent =
			sendmmsg(queue->fd, queue->messages + done, queue->count - done, 0);
		refused += sent <= 0;
		done += sent <= 0 ? 1 : (unsigned int)sent;
	}
	queue->count = 0;
	return refused;
}
