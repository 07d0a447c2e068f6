// SPDX-License-Identifier: GPL-2.0
/* Decompresses an ELF file into a memfd. */
#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zstd.h>

#include "base/file.h"
#include "base/memory.h"
#include "debuginfo/decompress.h"

#define CHUNK		(128 * 1024)
#define PLAIN_SIZE_MAX	(4ULL << 30)

/* We call zstd ourselves, because not every distribution builds elfutils with it. */
static const char *decompress_zstd(int from, int to)
{
	u8 *buffer __free(free) = xcalloc(2, CHUNK);
	ZSTD_DStream *stream = ZSTD_createDStream();
	const char *why = stream ? NULL : strerror(ENOMEM);
	size_t pending = 1;
	u64 total = 0;
	ssize_t got;

	while (!why && (got = read(from, buffer, CHUNK)) > 0) {
		ZSTD_inBuffer in = { buffer, got, 0 };

		while (!why && in.pos < in.size) {
			ZSTD_outBuffer out = { buffer + CHUNK, CHUNK, 0 };
			int error;

			pending = ZSTD_decompressStream(stream, &out, &in);
			total += out.pos;
			error = write_all(to, out.dst, out.pos);
			if (ZSTD_isError(pending))
				why = "its packed data is damaged";
			else if (error || total > PLAIN_SIZE_MAX)
				why = strerror(error ? -error : EFBIG);
		}
	}
	ZSTD_freeDStream(stream);
	return why ?: pending ? "it is cut short" : NULL;
}

static const char *decompress_other(int from, int to)
{
	Elf *elf = dwelf_elf_begin(from);
	size_t size;
	const char *data = elf_kind(elf) == ELF_K_ELF ? elf_rawfile(elf, &size) : NULL;
	int error = data ? write_all(to, data, size) : 0;

	elf_end(elf);
	if (!data)
		return "it is not an ELF file, plain or packed with xz, zstd or gzip";
	return error ? strerror(-error) : NULL;
}

int decompress_open(const char *path, const char **why)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK), plain;
	struct stat status;
	char magic[4] = "";

	if (fd < 0) {
		*why = strerror(errno);
		return -1;
	}
	if (fstat(fd, &status) || !S_ISREG(status.st_mode) || pread(fd, magic, 4, 0) < 0) {
		*why = "it is not a regular file";
		close(fd);
		return -1;
	}
	elf_version(EV_CURRENT);
	if (!memcmp(magic, ELFMAG, SELFMAG))
		return fd;

	plain = memfd_create("unpacked", MFD_CLOEXEC);
	if (plain < 0)
		*why = strerror(errno);
	else if (!memcmp(magic, "\x28\xb5\x2f\xfd", 4))
		*why = decompress_zstd(fd, plain);
	else
		*why = decompress_other(fd, plain);
	close(fd);
	if (*why && plain >= 0)
		close(plain);
	return *why ? -1 : plain;
}
