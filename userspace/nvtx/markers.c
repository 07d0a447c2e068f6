// SPDX-License-Identifier: GPL-2.0
/*
 * This code runs inside other people's programs. It writes with raw system calls, which a profiler
 * does not intercept and which are no cancellation points.
 */
#include <pthread.h>
#include <search.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "nvtx/environment.h"
#include "nvtx/markers.h"
#include "uapi/kftrace_marker.h"

#define END_AS_TEXT	"end of "
/* The longest name that leaves room for every prefix. */
#define NAME_MAX_SIZE	(KFTRACE_MARKER_MAX - (sizeof(END_AS_TEXT) - 1))
#define CUT_SIZE	(sizeof("...01234567") - 1)
/* Keeps our ids of ranges apart from those that another library counts up. */
#define OWN_ID		(1ULL << 62)

struct name {
	size_t size;
	uint32_t hash;
	char text[NAME_MAX_SIZE + 1];
};

struct range {
	struct range *next;
	const void *domain;
	uint64_t id;		/* 0 for a pushed range */
	uint64_t thread;	/* the one that began it */
	int level;
	char name[];
};

struct string {
	const void *handle;
	const char *text;
};

/* The lock guards all of these, and is never held while a marker is written. */
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct range *ranges;	/* the open ones, newest first */
static void *strings, *texts;	/* trees of struct string by handle, and of their texts */
static struct stat marker_stat;
static int marker_fd = -1;
static uint64_t last_number;

static __thread uint64_t this_thread;
static const char *marker_path;

static void lock(void)
{
	pthread_mutex_lock(&mutex);
	/* A pthread_t would not do: a new thread gets that of a dead one, and its open ranges. */
	if (!this_thread)
		this_thread = ++last_number;
}

static void unlock(void)
{
	pthread_mutex_unlock(&mutex);
}

static void restore_errno(const int *saved)
{
	errno = *saved;
}

#define KEEP_ERRNO	int saved_errno __attribute__((cleanup(restore_errno))) = errno

void warn_user(const char *what, const char *subject, const char *why)
{
	dprintf(STDERR_FILENO, "kftrace: '%s' (pid %d) %s %s: %s\n", program_invocation_short_name,
		getpid(), what, subject, why);
}

static void report_loss(void)
{
	static atomic_flag reported = ATOMIC_FLAG_INIT;

	if (!atomic_flag_test_and_set(&reported))
		warn_user("loses NVTX ranges and marks, as it cannot write to", marker_path,
			  strerror(errno));
}

/* The program may have closed our descriptor at any time, and opened another file in its place. */
static int current_fd(void)
{
	struct stat now;
	int fd;

	if (marker_fd >= 0 && !fstat(marker_fd, &now) && now.st_dev == marker_stat.st_dev &&
	    now.st_ino == marker_stat.st_ino)
		return marker_fd;
	marker_fd = -1;
	fd = syscall(SYS_openat, AT_FDCWD, marker_path, O_WRONLY | O_CLOEXEC);
	if (fd < 0)
		return -1;
	/* The descriptor must not take the place of a standard stream that is closed. */
	if (!fstat(fd, &marker_stat))
		marker_fd = syscall(SYS_fcntl, fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
	syscall(SYS_close, fd);
	return marker_fd;
}

static void write_marker(const char *prefix, const char *name)
{
	char text[KFTRACE_MARKER_MAX + sizeof("\r\n")];
	/* The module drops one line ending, which must not be the name's own. */
	long size = stpcpy(stpcpy(stpcpy(text, prefix), name), "\r\n") - text;
	int fd;

	lock();
	fd = current_fd();
	unlock();
	if (fd < 0 || syscall(SYS_write, fd, text, size) != size)
		report_loss();
}

void markers_init(void)
{
	marker_path = strdup(getenv(ENV_MARKER) ?: KFTRACE_MARKER_PATH) ?: KFTRACE_MARKER_PATH;
	pthread_atfork(lock, unlock, unlock);
	/* A program that gives up root later keeps the descriptor. */
	current_fd();
}

static void add_byte(struct name *name, unsigned char byte)
{
	if (name->size < NAME_MAX_SIZE)
		name->text[name->size] = byte;
	name->size++;
	name->hash = (name->hash ^ byte) * 16777619;	/* FNV-1a */
}

/* Adds UTF-8, whatever the program's locale is. */
static void add_wide(struct name *name, uint32_t code)
{
	int more;

	if (code > 0x10ffff || (code >= 0xd800 && code < 0xe000))
		code = 0xfffd;
	more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
	add_byte(name, (more ? 0xff80 >> more : 0) | code >> 6 * more);
	while (more--)
		add_byte(name, 0x80 | (code >> 6 * more & 0x3f));
}

static int compare_handles(const void *a, const void *b)
{
	uintptr_t x = (uintptr_t)((const struct string *)a)->handle;
	uintptr_t y = (uintptr_t)((const struct string *)b)->handle;

	return (x > y) - (x < y);
}

static const char *registered_text(const void *handle)
{
	struct string key = { .handle = handle }, **found;
	const char *text;

	lock();
	found = tfind(&key, &strings, compare_handles);
	text = found ? (*found)->text : "(unknown string)";
	unlock();
	return text;
}

/* A name that is too long ends in a hash of the whole, so that different names stay different. */
static const char *make_name(struct name *name, struct text text)
{
	size_t cut = NAME_MAX_SIZE - CUT_SIZE;

	name->size = 0;
	name->hash = 2166136261;
	if (text.handle)
		text.bytes = registered_text(text.handle);
	while (text.bytes && *text.bytes)
		add_byte(name, *text.bytes++);
	while (text.wide && *text.wide)
		add_wide(name, *text.wide++);
	if (name->size <= NAME_MAX_SIZE) {
		name->text[name->size] = '\0';
		return name->size ? name->text : "(unnamed)";
	}
	for (int i = 0; i < 3 && (name->text[cut] & 0xc0) == 0x80; i++)
		cut--;
	snprintf(name->text + cut, CUT_SIZE + 1, "...%08x", name->hash);
	return name->text;
}

void mark(struct text text)
{
	KEEP_ERRNO;
	struct name buffer;
	const char *name = make_name(&buffer, text);

	/* A blank keeps readers from taking the mark for the end of a range, or for a span. */
	write_marker(strchr("BES", *name) && name[1] == '|' ? " " : "", name);
}

/* Finds the range with this @id, or for 0 the top of this thread's stack. Needs the lock. */
static struct range **find_range(const void *domain, uint64_t id)
{
	struct range **at = &ranges;

	while (*at && ((*at)->id != id || (*at)->domain != domain ||
		       (!id && (*at)->thread != this_thread)))
		at = &(*at)->next;
	return at;
}

static int begin(const void *domain, struct text text, uint64_t id)
{
	KEEP_ERRNO;
	struct name buffer;
	const char *name = make_name(&buffer, text);
	size_t size = strlen(name) + 1;
	struct range *range = malloc(sizeof(*range) + size), *outer;
	int level;

	if (!range) {
		report_loss();
		return -1;
	}
	lock();
	outer = id ? NULL : *find_range(domain, 0);
	level = outer ? outer->level + 1 : 0;
	*range = (struct range){ ranges, domain, id, this_thread, level };
	memcpy(range->name, name, size);
	ranges = range;
	unlock();
	write_marker("B|", name);
	return level;
}

/*
 * Readers let E|NAME close the newest range of that name in the thread that wrote it. Returns
 * whether that is another range than @ending. Needs the lock.
 */
static bool would_close_another(const struct range *ending)
{
	for (const struct range *range = ranges; range; range = range->next) {
		if (range->thread == this_thread && !strcmp(range->name, ending->name))
			return range != ending;
	}
	return false;
}

static int end(const void *domain, uint64_t id)
{
	KEEP_ERRNO;
	struct range **at, *range;
	bool as_text;
	int level;

	lock();
	at = find_range(domain, id);
	range = *at;
	if (!range) {
		unlock();
		return -1;
	}
	as_text = would_close_another(range);
	*at = range->next;
	unlock();
	write_marker(as_text ? END_AS_TEXT : "E|", range->name);
	level = range->level;
	free(range);
	return level;
}

int range_push(const void *domain, struct text name)
{
	return begin(domain, name, 0);
}

int range_pop(const void *domain)
{
	return end(domain, 0);
}

uint64_t range_start(const void *domain, struct text name, uint64_t id)
{
	if (!id) {
		lock();
		id = OWN_ID | ++last_number;
		unlock();
	}
	begin(domain, name, id);
	return id;
}

void range_end(const void *domain, uint64_t id)
{
	if (id)
		end(domain, id);
}

static int compare_texts(const void *a, const void *b)
{
	return strcmp(a, b);
}

/* Returns the item of @tree that equals the allocated @item, which is added or freed. */
static void *intern(void *item, void **tree, int (*compare)(const void *, const void *))
{
	void **found = item ? tsearch(item, tree, compare) : NULL;

	if (!found || *found != item)
		free(item);
	return found ? *found : NULL;
}

const void *text_register(struct text text, const void *handle)
{
	KEEP_ERRNO;
	struct name buffer;
	char *name = strdup(make_name(&buffer, text));
	struct string *string;

	lock();
	name = intern(name, &texts, compare_texts);
	handle = handle ?: name;
	string = name ? malloc(sizeof(*string)) : NULL;
	if (string)
		*string = (struct string){ handle, name };
	intern(string, &strings, compare_handles);
	unlock();
	return handle;
}
