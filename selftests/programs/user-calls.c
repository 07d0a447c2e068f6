// SPDX-License-Identifier: GPL-2.0
/*
 * Enters the kernel from user stacks of known shapes, one for each argument, and exits at once.
 * Most shapes make an ioctl that means nothing.
 */
#pragma GCC optimize("O2", "omit-frame-pointer", "no-optimize-sibling-calls")

#include <dlfcn.h>
#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define COMMAND		0x7700
#define COUNT(array)	(sizeof(array) / sizeof(*(array)))

/* Keeps a function whole, and under its own name. */
#define __whole		__attribute__((__noipa__))

/* Makes the compiler believe that the memory is used. */
static __whole void escape(char *memory)
{
	asm volatile("" : : "r" (memory) : "memory");
}

static int device;

/* A C++ compiler gives this symbol to gpu::Queue::submit(int). */
static void submit(int fd) asm("_ZN3gpu5Queue6submitEi");

static __whole void submit(int fd)
{
	ioctl(fd, COMMAND, 0);
}

/* The secret is put together here, so that only the stack has it. */
static __whole void plain(void)
{
	char secret[32];

	snprintf(secret, sizeof(secret), "password-%d", 6 * 7 * 1001);
	escape(secret);
	submit(device);
}

static __whole void *in_thread(void *unused)
{
	submit(device);
	return unused;
}

static __whole void threaded(void)
{
	pthread_t thread;

	if (pthread_create(&thread, NULL, in_thread, NULL) || pthread_join(thread, NULL))
		errx(1, "cannot run a thread");
}

static __whole void forked(void)
{
	if (!fork()) {
		submit(device);
		_exit(0);
	}
	wait(NULL);
}

static __whole void on_signal(int number)
{
	if (number == SIGUSR1)
		submit(device);
}

static __whole void signalled(void)
{
	signal(SIGUSR1, on_signal);
	raise(SIGUSR1);
}

static __whole void descend(int levels)
{
	char room[1000];

	escape(room);
	if (levels > 1)
		descend(levels - 1);
	else
		submit(device);
	escape(room);
}

static __whole void deep(void)
{
	descend(30);
}

/* Maps one page, at @address unless that is 0. */
static char *map_page(unsigned long address, int protection)
{
	int flags = MAP_PRIVATE | MAP_ANONYMOUS | (address ? MAP_FIXED : 0);
	/* cppcheck-suppress invalidFunctionArg ; anonymous memory has no file */
	char *page = mmap((void *)address, 1, protection, flags, -1, 0);

	if (page == MAP_FAILED)
		err(1, "mmap");
	return page;
}

/* The library is gone before the program ends, and another may get its addresses. */
static __whole void loaded(void)
{
	void *library = dlopen("libdrm.so.2", RTLD_NOW);
	int (*drm_ioctl)(int fd, unsigned long request, void *argument);

	if (!library)
		errx(1, "%s", dlerror());
	drm_ioctl = dlsym(library, "drmIoctl");
	drm_ioctl(device, COMMAND, NULL);
	dlclose(library);
	/* cppcheck-suppress leakReturnValNotUsed ; it is meant to stay */
	if (!dlopen("libz.so.1", RTLD_NOW))
		errx(1, "%s", dlerror());
}

/* Calls submit() from code that has no file, and so no CFI, although it has a frame pointer. */
static __whole void generated(void)
{
#ifdef __x86_64__
	static const unsigned char code[] = { 0x55, 0x48, 0x89, 0xe5, 0xff, 0xd6, 0x5d, 0xc3 };
#else
	static const unsigned int code[] = {
		0xa9bf7bfd, 0x910003fd, 0xd63f0020, 0xa8c17bfd, 0xd65f03c0
	};
#endif
	char *page = map_page(0, PROT_READ | PROT_WRITE | PROT_EXEC);

	memcpy(page, code, sizeof(code));
	__builtin___clear_cache(page, page + sizeof(code));
	((void (*)(int, void (*)(int)))page)(device, submit);
}

static __whole void fill(char *page, size_t size)
{
	memset(page, 1, size);
}

/* A page fault inside libc. */
static __whole void faulting(void)
{
	char *page = map_page(0x7700000000, PROT_READ | PROT_WRITE);

	fill(page, 100);
}

/* The vDSO cannot read this clock, and makes the system call. */
static __whole void timed(void)
{
	struct timespec now;

	clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
}

static __whole void many(void)
{
	for (int i = 0; i < 5000; i++)
		submit(device);
}

/* Each mapping is far from the last, so that the tree of them keeps changing shape. */
static void *churn(void *unused)
{
	for (unsigned long i = 0;; i++) {
		/* cppcheck-suppress leakReturnValNotUsed ; a later round unmaps it */
		map_page(0x7800000000 + i * 7 % 400 * 0x100000, PROT_READ);
		munmap((void *)(0x7800000000 + i * 13 % 400 * 0x100000), 0x300000);
	}
	return unused;
}

static __whole void crowded(void)
{
	pthread_t thread;

	if (pthread_create(&thread, NULL, churn, NULL))
		errx(1, "cannot start a thread");
	for (int i = 0; i < 1000; i++)
		submit(device);
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} shapes[] = {
		{ "plain", plain }, { "threaded", threaded }, { "forked", forked },
		{ "signalled", signalled }, { "deep", deep }, { "loaded", loaded },
		{ "generated", generated }, { "faulting", faulting }, { "timed", timed },
		{ "many", many }, { "crowded", crowded },
	};

	device = open("/", O_RDONLY);
	for (int n = 1; n < argc; n++) {
		size_t i = 0;

		while (i < COUNT(shapes) && strcmp(argv[n], shapes[i].name))
			i++;
		if (i < COUNT(shapes))
			shapes[i].run();
		else
			errx(2, "no shape '%s'", argv[n]);
	}
	return 0;
}
