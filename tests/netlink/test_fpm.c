/* SPDX-License-Identifier: MIT */
/* The FPM listener, over TCP, with crafted frames. */
#include <netinet/tcp.h>
#include <pthread.h>
#include <unistd.h>

#include "fixture.h"
#include "message.h"

#define HEADER 4

static struct messages body;

static int connect_to(const char *address)
{
	const struct sockaddr_in to = {.sin_family = AF_INET,
				       .sin_port = htons(FIB_FPM_PORT),
				       .sin_addr = prefix_of(address).addr.v4};
	const int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0), on = 1;
	assert_int_equal(setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &on, sizeof(on)), 0);
	if (connect(fd, (const struct sockaddr *)&to, sizeof(to)) == 0)
		return fd;
	close(fd);
	return -1;
}

static int join(struct fixture *f)
{
	const uint64_t connections = stats_of(f).fpm_connections;
	const int fd = connect_to("127.0.0.1");
	assert_true(fd >= 0);
	TURN_UNTIL(f, stats_of(f).fpm_connections > connections);
	return fd;
}

/* Return: a client's socket. */
static int open_and_join(struct fixture *f)
{
	f->opts.flags = FIB_MIRROR_FPM;
	return join(open_mirror(f));
}

static void leave(struct fixture *f, int fd)
{
	close(fd);
	TURN_UNTIL(f, !stats_of(f).fpm_connected);
}

/* Take @body as a frame, which lasts until the next call. */
static uint8_t *frame(size_t *size)
{
	static uint8_t bytes[HEADER + sizeof(body.words)];
	*size = HEADER + messages_size(&body);
	memcpy(bytes, (uint8_t[]){1, 1, (uint8_t)(*size >> 8), (uint8_t)*size}, HEADER);
	memcpy(bytes + HEADER, body.words, messages_size(&body));
	messages_clear(&body);
	return bytes;
}

static void send_bytes(struct fixture *f, int fd, const uint8_t *bytes, size_t size)
{
	const uint64_t frames = stats_of(f).fpm_frames;
	assert_int_equal(send(fd, bytes, size, 0), size);
	TURN_UNTIL(f, stats_of(f).fpm_frames > frames || !stats_of(f).fpm_connected);
}

static void send_frame(struct fixture *f, int fd)
{
	size_t size;
	const uint8_t *bytes = frame(&size);
	send_bytes(f, fd, bytes, size);
}

static struct rtmsg *add(const char *dst, const char *gateway)
{
	struct rtmsg *header = put_route(&body, RTM_NEWROUTE, prefix_of(dst));
	put_address(&body, RTA_GATEWAY, prefix_of(gateway));
	put_u32(&body, RTA_OIF, V0);
	return header;
}

static void add_on_object(const char *dst, uint32_t id)
{
	put_route(&body, RTM_NEWROUTE, prefix_of(dst));
	put_u32(&body, RTA_NH_ID, id);
}

static void del(const char *dst)
{
	put_route(&body, RTM_DELROUTE, prefix_of(dst))->rtm_type = RTN_UNSPEC;
}

struct watcher {
	const struct fib_router *router;
	atomic_bool stop;
	atomic_size_t lookups, misses;
};

static void *watch(void *argument)
{
	struct watcher *watcher = argument;
	const struct fib_flow flow = flow_to(prefix_of("203.0.113.1"));
	for (struct fib_decision decision; !watcher->stop; watcher->lookups++)
		watcher->misses += fib_router_lookup(watcher->router, &flow, &decision) != 0;
	return NULL;
}

static void a_delete_then_an_add_is_never_a_miss(void **state)
{
	struct fixture *f = *state;
	const int fd = open_and_join(f);
	size_t size;
	add("203.0.113.0/24", "192.0.2.1");
	send_frame(f, fd);
	del("203.0.113.0/24");
	add("203.0.113.0/24", "192.0.2.2");
	const uint8_t *bytes = frame(&size);
	for (size_t i = 0; i + 1 < size; i++) {
		assert_int_equal(send(fd, bytes + i, 1, 0), 1);
		assert_true(turn(f, PATIENCE_MS));
		assert_string_equal(decide(f, "203.0.113.1"), "via 192.0.2.1 dev 10");
	}
	send_bytes(f, fd, bytes + size - 1, 1);
	assert_string_equal(decide(f, "203.0.113.1"), "via 192.0.2.2 dev 10");

	static struct watcher watcher;
	pthread_t thread;
	watcher.router = f->router;
	assert_int_equal(pthread_create(&thread, NULL, watch, &watcher), 0);
	for (int i = 0; i < 100 || !watcher.lookups; i++) {
		for (int pair = 0; pair < 200; pair++) {
			del("203.0.113.0/24");
			add("203.0.113.0/24", pair % 2 ? "192.0.2.1" : "192.0.2.2");
		}
		send_frame(f, fd);
	}
	watcher.stop = true;
	pthread_join(thread, NULL);
	assert_int_equal(watcher.misses, 0);
	del("203.0.113.0/24");
	add("198.51.100.0/24", "192.0.2.1");
	send_frame(f, fd);
	assert_string_equal(decide(f, "203.0.113.1"), "ENETUNREACH");
	close(fd);
}

static void add_wide(const char *dst, unsigned int paths)
{
	struct fib_prefix gateway = prefix_of("2001:db8::1:0");
	put_route(&body, RTM_NEWROUTE, prefix_of(dst));
	struct nlattr *nest = mnl_attr_nest_start(body.last, RTA_MULTIPATH);
	for (unsigned int i = 0; i < paths; i++) {
		gateway.addr.v6.s6_addr[14] = (uint8_t)(i >> 8);
		gateway.addr.v6.s6_addr[15] = (uint8_t)i;
		put_path(&body, gateway, V0, 0);
	}
	mnl_attr_nest_end(body.last, nest);
}

static int sum_weights(void *sum, const struct fib_rt *route)
{
	for (size_t i = 0; i < route->path_count; i++)
		*(uint32_t *)sum += route->paths[i].weight;
	return 0;
}

static void routes_load_with_any_number_of_paths_up_to_the_limit(void **state)
{
	struct fixture *f = *state;
	const int fd = open_and_join(f);
	const struct fib_flow flow = flow_to(prefix_of("2001:db8:1::1"));
	for (uint32_t paths = 512; paths <= FIB_MAX_PATHS; paths *= 2) {
		uint32_t sum = 0;
		add_wide("2001:db8:1::/48", paths);
		send_frame(f, fd);
		assert_int_equal(fib_router_match(f->router, &flow, sum_weights, &sum), 0);
		assert_int_equal(sum, paths);
	}
	add_wide("2001:db8:1::/48", FIB_MAX_PATHS + 1);
	put_route(&body, RTM_NEWROUTE, prefix_of("10.0.0.0/8"))->rtm_type = RTN_BLACKHOLE;
	send_frame(f, fd);
	assert_string_equal(decide(f, "10.0.0.1"), "EINVAL");
	assert_string_equal(decide(f, "2001:db8:1::1"), "EOPNOTSUPP");
	assert_non_null(strstr(f->reports[FIB_MIRROR_UNSUPPORTED], "too many paths"));
	close(fd);
}

static void tables_sources_and_cache_entries_are_told_apart(void **state)
{
	struct fixture *f = *state;
	const int fd = open_and_join(f);
	add("198.51.100.0/24", "192.0.2.1")->rtm_table = RT_TABLE_COMPAT;
	put_u32(&body, RTA_TABLE, 1000);
	add("203.0.113.1/32", "192.0.2.1")->rtm_flags = RTM_F_CLONED;
	del("2001:db8:a::/48");
	add("2001:db8:a::/48", "2001:db8::1")->rtm_src_len = 48;
	put_address(&body, RTA_SRC, prefix_of("2001:db8:f::"));
	send_frame(f, fd);
	assert_line(f, "route 198.51.100.0/24 table 1000 metric 20 | type 1 proto 4 "
		       "via 192.0.2.1 dev 10");
	assert_line(f, "route 2001:db8:a::/48 from 2001:db8:f::/48 table 254 metric 20 | type 1 "
		       "proto 4 via 2001:db8::1 dev 10");
	assert_string_equal(decide(f, "203.0.113.1"), "ENETUNREACH");
	close(fd);
}

static void a_group_may_come_before_its_members(void **state)
{
	struct fixture *f = *state;
	const int fd = open_and_join(f);
	put_group(&body, 3, (struct nexthop_grp[]){{.id = 1}, {.id = 2, .weight = 4}}, 2);
	put_nexthop(&body, 2, prefix_of("192.0.2.2"), V0);
	put_nexthop(&body, 1, prefix_of("192.0.3.1"), V1);
	add_on_object("10.0.0.0/8", 3);
	send_frame(f, fd);
	assert_line(f, "nexthop 3 | kind 1 1*1 2*5");
	assert_line(f, "nexthop 1 | kind 0 via 192.0.3.1 dev 11");
	assert_int_equal(stats_of(f).refused, 0);
	close(fd);
}

static void objects_are_avoided_while_their_link_is_down_and_then_return(void **state)
{
	struct fixture *f = *state;
	const int fd = open_and_join(f);
	put_nexthop(&body, 1, prefix_of("192.0.2.1"), V0);
	put_nexthop(&body, 2, prefix_of("192.0.3.1"), V1);
	put_group(&body, 3, (struct nexthop_grp[]){{.id = 1, .weight = 255}, {.id = 2}}, 2);
	add_on_object("10.0.0.0/8", 3);
	add_on_object("10.1.0.0/16", 1);
	send_frame(f, fd);
	ip("link set v0 down");
	TURN_UNTIL(f, strcmp(decide(f, "10.1.0.1"), "via 192.0.3.1 dev 11") == 0);
	ip("link set p1 down");
	TURN_UNTIL(f, strcmp(decide(f, "10.1.0.1"), "ENETUNREACH") == 0);
	ip("link set v0 up");
	TURN_UNTIL(f, strcmp(decide(f, "10.0.0.1"), "via 192.0.2.1 dev 10") == 0);
	assert_line(f, "nexthop 3 | kind 1 1*256 2*1");
	close(fd);
}

static void what_names_the_unknown_takes_no_other_route(void **state)
{
	struct fixture *f = *state;
	const int fd = open_and_join(f);
	add("0.0.0.0/0", "192.0.2.1");
	add("10.0.0.0/8", "192.0.2.2");
	add_on_object("10.0.0.0/8", 9);
	put_nexthop(&body, 1, prefix_of("192.0.2.2"), 999);
	add_on_object("11.0.0.0/8", 1);
	send_frame(f, fd);
	assert_string_equal(decide(f, "10.0.0.1"), "EOPNOTSUPP");
	assert_string_equal(decide(f, "11.0.0.1"), "EOPNOTSUPP");
	assert_int_equal(stats_of(f).refused, 2);
	assert_int_equal(stats_of(f).failing, 2);
	assert_reported(f, FIB_MIRROR_UNSUPPORTED, "next hop 1 has a link that is unknown here");
	close(fd);
}

static void a_member_that_never_comes_keeps_it_out_of_step(void **state)
{
	struct fixture *f = *state;
	f->opts.fpm_settle_ms = 10;
	const int fd = open_and_join(f);
	put_group(&body, 3, (struct nexthop_grp[]){{.id = 1}}, 1);
	send_frame(f, fd);
	TURN_UNTIL(f, stats_of(f).unsupported);
	assert_false(stats_of(f).synced);
	assert_reported(f, FIB_MIRROR_UNSUPPORTED, "not in step with the FPM client");
	assert_reported(f, FIB_MIRROR_UNSUPPORTED, "no zebra nexthop proto only");
	put_nexthop(&body, 1, prefix_of("192.0.2.1"), V0);
	send_frame(f, fd);
	assert_true(stats_of(f).synced);
	assert_string_equal(f->reports[FIB_MIRROR_SYNCED], "in step with the FPM client");
	close(fd);
}

static void labels_and_resilient_groups_arrive(void **state)
{
	struct fixture *f = *state;
	const struct nexthop_grp members[] = {{.id = 1}, {.id = 2}, {.id = 3}},
				 survivors[] = {{.id = 1}, {.id = 3}};
	f->router_opts.flags = FIB_ROUTER_ENCAP;
	const int fd = open_and_join(f);
	add("10.0.0.0/8", "192.0.2.1");
	put_label(&body, RTA_ENCAP_TYPE, RTA_ENCAP, 100);
	add_wide("2001:db8:1::/48", 2);
	put_label(&body, RTA_ENCAP_TYPE, RTA_ENCAP, 100);
	put_group(&body, 9, members, ARRAY_SIZE(members));
	put_resilience(&body, 8);
	for (uint32_t id = 1; id <= 3; id++)
		put_nexthop(&body, id, prefix_of("192.0.2.1"), V0);
	put_label(&body, NHA_ENCAP_TYPE, NHA_ENCAP, 100);
	send_frame(f, fd);
	assert_line(f, "route 10.0.0.0/8 table 254 metric 20 | type 1 proto 4 "
		       "via 192.0.2.1 dev 10 encap 1");
	assert_line(f,
		    "route 2001:db8:1::/48 table 254 metric 20 | type 1 proto 4 via 2001:db8::1:0 "
		    "dev 10 weight 1 encap 1 via 2001:db8::1:1 dev 10 weight 1 encap 1");
	assert_line(f, "nexthop 3 | kind 0 via 192.0.2.1 dev 10 encap 1");
	assert_line(f, "nexthop 9 | kind 1 1*1 2*1 3*1 buckets 3 3 3 2 2 1 1 1");
	put_group(&body, 9, survivors, ARRAY_SIZE(survivors));
	put_resilience(&body, 8);
	send_frame(f, fd);
	assert_line(f, "nexthop 9 | kind 1 1*1 3*1 buckets 3 3 3 3 1 1 1 1");
	close(fd);
}

static void local_routes_that_were_added_by_hand_come_from_the_kernel(void **state)
{
	struct fixture *f = *state;
	ip("route add local 10.0.0.0/8 dev lo\nroute add local 2001:db8:1::/48 dev lo");
	f->opts.flags = FIB_MIRROR_FPM;
	open_mirror(f);
	assert_string_equal(decide(f, "10.0.0.1"), "dev 1");
	assert_string_equal(decide(f, "2001:db8:1::1"), "dev 1");
	ip("route add local 11.0.0.0/8 dev lo\nroute del local 10.0.0.0/8 dev lo\n"
	   "route add blackhole 12.0.0.0/8");
	sync_mirror(f);
	assert_string_equal(decide(f, "11.0.0.1"), "dev 1");
	assert_string_equal(decide(f, "10.0.0.1"), "ENETUNREACH");
	assert_string_equal(decide(f, "12.0.0.1"), "ENETUNREACH");
	assert_int_equal(stats_of(f).dumps, 1);
}

static void the_kernel_gives_only_its_own_routes(void **state)
{
	struct fixture *f = *state;
	f->opts.receive_buffer = TINY_BUFFER;
	ip("route add 11.0.0.0/8 dev v1");
	const int fd = open_and_join(f);
	network_apply_range(AF_INET, FIB_OP_ADD, 0, 1000, 1);
	add("10.0.0.0/8", "192.0.2.1");
	send_frame(f, fd);
	assert_int_equal(stats_of(f).overruns, 0);
	assert_string_equal(decide(f, "11.0.0.1"), "ENETUNREACH");
	assert_string_equal(decide(f, "192.0.3.1"), "dev 11");
	/* A repair of the kernel's part comes before a frame that needs it, and spares FPM's part.
	 */
	ip("link del v2\nlink del v1\nlink add v9 index 99 type veth peer name p9\nlink set v9 up");
	put_route(&body, RTM_NEWROUTE, prefix_of("12.0.0.0/8"));
	put_u32(&body, RTA_OIF, 99);
	send_frame(f, fd);
	assert_true(stats_of(f).overruns > 0);
	sync_mirror(f);
	assert_string_equal(decide(f, "12.0.0.1"), "dev 99");
	assert_string_equal(decide(f, "192.0.3.1"), "ENETUNREACH");
	assert_string_equal(decide(f, "10.0.0.1"), "via 192.0.2.1 dev 10");
	close(fd);
}

static void what_is_not_sent_again_is_swept(void **state)
{
	struct fixture *f = *state;
	f->opts.fpm_settle_ms = 100;
	int fd = open_and_join(f);
	put_nexthop(&body, 1, prefix_of("192.0.2.1"), V0);
	add_on_object("10.0.0.0/8", 1);
	add("11.0.0.0/8", "192.0.2.1");
	send_frame(f, fd);
	leave(f, fd);
	/* Neither a client's absence nor one that says nothing is a reason to sweep. */
	const int silent = join(f);
	for (const int64_t until = now_ms() + 300; now_ms() < until;)
		turn(f, 20);
	assert_string_equal(decide(f, "10.0.0.1"), "via 192.0.2.1 dev 10");
	fd = join(f);
	add("11.0.0.0/8", "192.0.2.1");
	send_frame(f, fd);
	TURN_UNTIL(f, stats_of(f).synced);
	assert_string_equal(decide(f, "10.0.0.1"), "ENETUNREACH");
	assert_string_equal(decide(f, "11.0.0.1"), "via 192.0.2.1 dev 10");
	assert_string_equal(decide(f, "192.0.3.1"), "dev 11");
	assert_int_equal(stats_of(f).swept, 2);
	close(silent);
	close(fd);
}

static void it_serves_one_client_and_only_on_loopback(void **state)
{
	struct fixture *f = *state;
	const int fd = open_and_join(f);
	add("10.0.0.0/8", "192.0.2.1");
	send_frame(f, fd);
	assert_int_equal(connect_to("192.0.2.9"), -1);
	const int second = connect_to("127.0.0.1");
	TURN_UNTIL(f, stats_of(f).refused == 1);
	add("10.0.0.0/8", "192.0.2.2");
	send_frame(f, fd);
	assert_string_equal(decide(f, "10.0.0.1"), "via 192.0.2.2 dev 10");
	close(second);
	close(fd);
}

/* Spoil the add that @body ends with, whose @header this is. Return: false past the last way. */
static bool spoil(int way, struct rtmsg *header)
{
	switch (way) {
	case 0:
		header->rtm_dst_len = 33;
		return true;
	case 1:
		header->rtm_dst_len = 4; /* leaves host bits */
		return true;
	case 2:
		put_address(&body, RTA_GATEWAY, prefix_of("2001:db8::1"));
		return true;
	case 3:
		mnl_attr_put_u8(body.last, RTA_TABLE, 1);
		return true;
	case 4:
		mnl_attr_put(body.last, RTA_MULTIPATH, sizeof(struct rtnexthop),
			     &(struct rtnexthop){.rtnh_len = 200});
		return true;
	case 5:
		mnl_attr_put(body.last, RTA_MULTIPATH, sizeof(struct rtnexthop),
			     &(struct rtnexthop){.rtnh_len = 0});
		return true;
	case 6:
		mnl_attr_nest_start(body.last, RTA_METRICS)->nla_len = 200;
		return true;
	case 7:
		mnl_attr_put_u8(body.last, RTA_VIA, AF_INET);
		return true;
	case 8:
		put_message(&body, RTM_NEWROUTE, 4);
		return true;
	case 9:
		put_group(&body, 3, (struct nexthop_grp[]){{.id = 3}}, 1);
		return true;
	case 10:
		mnl_attr_put_u16(body.last, RTA_ENCAP_TYPE, 1);
		return true;
	case 11:
		mnl_attr_put(body.last, RTA_ENCAP, 0, "");
		return true;
	case 12:
		mnl_attr_put_u16(body.last, RTA_ENCAP_TYPE, 1);
		mnl_attr_put(body.last, RTA_ENCAP, sizeof(struct nlattr), &(struct nlattr){200, 1});
		return true;
	case 13:
		put_label(&body, RTA_ENCAP_TYPE, RTA_ENCAP, 100);
		put_u32(&body, RTA_ENCAP_TYPE, 1);
		return true;
	case 14:
		put_nexthop(&body, 1, prefix_of("192.0.2.1"), V0);
		mnl_attr_put(body.last, NHA_ENCAP, 0, "");
		return true;
	case 15:
		put_group(&body, 3, (struct nexthop_grp[]){{.id = 1}}, 1);
		put_resilience(&body, 0);
		return true;
	default:
		return false;
	}
}

static void a_malformed_frame_is_dropped_whole(void **state)
{
	struct fixture *f = *state;
	const int fd = open_and_join(f);
	size_t size;
	int way = 0;
	add("10.0.0.0/8", "192.0.2.1");
	send_frame(f, fd);
	for (del("10.0.0.0/8"); spoil(way, add("11.0.0.0/8", "192.0.2.1")); del("10.0.0.0/8")) {
		send_frame(f, fd);
		assert_int_equal(stats_of(f).malformed, ++way);
	}
	uint8_t *bytes = frame(&size);
	bytes[1] = 2; /* protobuf */
	send_bytes(f, fd, bytes, size);
	bytes[1] = 1;
	memset(bytes + HEADER, 0xf0, sizeof(uint32_t)); /* a length that is negative as an int */
	send_bytes(f, fd, bytes, size);
	send_bytes(f, fd, (uint8_t[]){1, 1, 0, 5, 0}, 5); /* it leaves what follows unaligned */
	assert_int_equal(stats_of(f).malformed, way + 3);
	add("12.0.0.0/8", "192.0.2.1");
	send_frame(f, fd);
	assert_string_equal(decide(f, "10.0.0.1"), "via 192.0.2.1 dev 10");
	assert_string_equal(decide(f, "11.0.0.1"), "ENETUNREACH");
	assert_string_equal(decide(f, "12.0.0.1"), "via 192.0.2.1 dev 10");
	close(fd);
}

static void a_broken_stream_ends_the_connection_only(void **state)
{
	static const uint8_t headers[][HEADER] = {
		{'G', 'E', 'T', ' '}, {1, 1, 0, 3}, {1, 1, 0, 40}};
	struct fixture *f = *state;
	int fd = open_and_join(f);
	add("10.0.0.0/8", "192.0.2.1");
	send_frame(f, fd);
	for (size_t i = 0; i < ARRAY_SIZE(headers); i++) {
		assert_int_equal(send(fd, headers[i], HEADER, 0), HEADER);
		leave(f, fd);
		assert_int_equal(stats_of(f).malformed, i + 1);
		fd = join(f);
	}
	assert_string_equal(decide(f, "10.0.0.1"), "via 192.0.2.1 dev 10");
	close(fd);
}

static void without_memory_it_hangs_up_so_that_zebra_sends_all_again(void **state)
{
	struct fixture *f = *state;
	size_t hang_ups = 0;
	for (size_t successes = 0, failures = 1; failures; successes++) {
		int fd = open_and_join(f);
		test_allocator_fail_from(&f->memory, successes);
		for (int attempt = 0; attempt < 2; attempt++) {
			put_group(&body, 3, (struct nexthop_grp[]){{.id = 1}}, 1);
			put_nexthop(&body, 1, prefix_of("192.0.2.1"), V0);
			add_wide("2001:db8:1::/48", 512);
			add_on_object("10.0.0.0/8", 3);
			send_frame(f, fd);
			if (attempt == 0)
				failures = test_allocator_heal(&f->memory);
			if (stats_of(f).fpm_connected)
				break;
			hang_ups++;
			close(fd);
			fd = join(f);
		}
		assert_string_equal(decide(f, "10.0.0.1"), "via 192.0.2.1 dev 10");
		assert_non_null(strstr(decide(f, "2001:db8:1::1"), "via 2001:db8::1:"));
		close(fd);
	}
	assert_true(hang_ups > 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		MIRROR_TEST(a_delete_then_an_add_is_never_a_miss),
		MIRROR_TEST(routes_load_with_any_number_of_paths_up_to_the_limit),
		MIRROR_TEST(tables_sources_and_cache_entries_are_told_apart),
		MIRROR_TEST(a_group_may_come_before_its_members),
		MIRROR_TEST(objects_are_avoided_while_their_link_is_down_and_then_return),
		MIRROR_TEST(what_names_the_unknown_takes_no_other_route),
		MIRROR_TEST(a_member_that_never_comes_keeps_it_out_of_step),
		MIRROR_TEST(labels_and_resilient_groups_arrive),
		MIRROR_TEST(local_routes_that_were_added_by_hand_come_from_the_kernel),
		MIRROR_TEST(the_kernel_gives_only_its_own_routes),
		MIRROR_TEST(what_is_not_sent_again_is_swept),
		MIRROR_TEST(it_serves_one_client_and_only_on_loopback),
		MIRROR_TEST(a_malformed_frame_is_dropped_whole),
		MIRROR_TEST(a_broken_stream_ends_the_connection_only),
		MIRROR_TEST(without_memory_it_hangs_up_so_that_zebra_sends_all_again),
	};
	network_require();
	return RUN_TESTS(tests);
}
