// SPDX-License-Identifier: GPL-2.0
/*
 * ring-check [-f] FILE
 *
 * Reads one CPU's blocks, all of whose events are calls of the fixture's
 * fx_leaf(), and fails on any that is torn, repeated or out of order. With -f
 * it goes on until SIGTERM. Then it prints, on one line:
 *
 *	events read
 *	events that gaps say were lost or overwritten
 *	events whose sequence number is not the sum of those two at that point,
 *	which is none when a single job made the calls
 *	a mask of the interrupt levels seen
 */
#include <err.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

#include "kmod/lib/decode.c"

#define LEVELS		4
#define POLL_MS		20

static atomic_bool following;
static u64 seen, gone, misplaced, next_sequence[LEVELS];
static unsigned int levels;

static void stop_following(int number)
{
	(void)number;
	following = false;
}

static void check_call(const struct kft_event *event)
{
	unsigned int level = kft_state_level(event->state);
	u64 sequence;

	if (event->type != KFT_REC_ENTRY || event->nr_args < 3)
		errx(1, "event %llu is not an entry with arguments", seen);
	sequence = kft_word64(event->args, 0);
	if (kft_word64(event->args, 1) != ~sequence)
		errx(1, "event %llu is torn", seen);
	if (kft_word64(event->args, 2) != level)
		errx(1, "event %llu ran at level %llu, but its state is %#x", seen,
		     kft_word64(event->args, 2), event->state);
	if (sequence < next_sequence[level])
		errx(1, "level %u: call %llu comes after call %llu", level, sequence,
		     next_sequence[level] - 1);
	if (event->frames && !(event->stack_flags & KFT_STACK_SHED) &&
	    (!event->nr_frames || kft_event_frame(event, 0).address != event->caller))
		errx(1, "the stack of event %llu does not start at its caller", seen);

	next_sequence[level] = sequence + 1;
	levels |= 1U << level;
	misplaced += sequence != seen + gone;
	seen++;
}

static void check_block(const void *block, size_t size)
{
	static struct kft_decoder decoder;
	struct kft_event event;
	int status;

	if (size != KFT_BLOCK_SIZE)
		errx(1, "read %zu bytes, which is not a block", size);
	if (kft_decoder_load(&decoder, block, size))
		errx(1, "bad block head after event %llu", seen);
	while ((status = kft_decode(&decoder, &event)) > 0) {
		if (event.type == KFT_REC_LOST)
			gone += event.count;
		else
			check_call(&event);
	}
	if (status)
		errx(1, "bad record after event %llu", seen);
}

static void drain(int fd)
{
	static u8 block[KFT_BLOCK_SIZE];
	ssize_t size;

	while ((size = read(fd, block, sizeof(block))) > 0)
		check_block(block, size);
	if (size < 0 && errno != EAGAIN)
		err(1, "read");
}

int main(int argc, char **argv)
{
	struct pollfd file = { .events = POLLIN };

	following = argc == 3 && !strcmp(argv[1], "-f");
	if (argc != 2 + following)
		errx(2, "usage: ring-check [-f] FILE");
	signal(SIGTERM, stop_following);
	file.fd = open(argv[argc - 1], O_RDONLY | O_NONBLOCK);
	if (file.fd < 0)
		err(1, "%s", argv[argc - 1]);

	while (following)
		if (poll(&file, 1, POLL_MS) > 0)
			drain(file.fd);
	drain(file.fd);
	printf("%llu %llu %llu %#x\n", seen, gone, misplaced, levels);
	return 0;
}
