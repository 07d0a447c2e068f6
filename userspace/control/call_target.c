// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <unistd.h>

#include "base/memory.h"
#include "control/call_target.h"
#include "control/files.h"

#define KERNEL_BIT	(1ULL << 63)
#define X86_CALL	0xe8
#define ARM64_BL	0x25	/* the top six bits */

static bool read_code(u64 address, void *to, size_t size)
{
	char *path __free(free) = control_path("memory");
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	bool done;

	if (fd < 0)
		return false;
	done = pread(fd, to, size, (off_t)(address & ~KERNEL_BIT)) == (ssize_t)size;
	close(fd);
	return done;
}

u64 control_call_target(u64 address)
{
#ifdef __aarch64__
	u32 code;

	address -= sizeof(code);
	if (!read_code(address, &code, sizeof(code)) || code >> 26 != ARM64_BL)
		return 0;
	return address + (u64)((s32)(code << 6) >> 4);
#else
	s32 distance;
	u8 code[1 + sizeof(distance)];

	if (!read_code(address - sizeof(code), code, sizeof(code)) || code[0] != X86_CALL)
		return 0;
	memcpy(&distance, code + 1, sizeof(distance));
	return address + (u64)distance;
#endif
}
