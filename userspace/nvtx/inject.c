// SPDX-License-Identifier: GPL-2.0
/*
 * The entry points of the NVTX injection library. Each copy of NVTX in a process loads the library
 * that ENV_INJECTION names, and lets it fill in tables of function pointers.
 *
 * Another tool's library, such as that of Nsight Systems, fills in the tables first, and our hooks
 * pass each call on to it. It is called before we write a range's beginning and after we write its
 * end. Our range thus lies within its range, which readers rely on to align the two clocks. The
 * program gets that library's handles, since it also passes them to functions that we do not hook.
 */
#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "nvtx/abi.h"
#include "nvtx/environment.h"
#include "nvtx/markers.h"

static void *next_library;
static __thread bool inside_next;

static struct text of_bytes(const char *bytes)
{
	return (struct text){ .bytes = bytes };
}

static struct text of_wide(const wchar_t *wide)
{
	return (struct text){ .wide = wide };
}

static struct text of_attributes(const struct attributes *event)
{
	int type = event && event->size >= sizeof(*event) ? event->message_type : 0;

	return (struct text){
		.bytes = type == MESSAGE_BYTES ? event->message : NULL,
		.wide = type == MESSAGE_WIDE ? event->message : NULL,
		.handle = type == MESSAGE_REGISTERED ? event->message : NULL,
	};
}

/* The other library's version of each hook, or NULL. Every argument fits in a pointer or an id. */
static struct {
	void (*mark_ex)(const void *event), (*mark_a)(const void *text);
	void (*mark_w)(const void *text);
	uint64_t (*start_ex)(const void *event), (*start_a)(const void *name);
	uint64_t (*start_w)(const void *name);
	void (*end)(uint64_t id);
	int (*push_ex)(const void *event), (*push_a)(const void *name), (*push_w)(const void *name);
	int (*pop)(void);
	void (*domain_mark)(const void *domain, const void *event);
	uint64_t (*domain_start)(const void *domain, const void *event);
	void (*domain_end)(const void *domain, uint64_t id);
	int (*domain_push)(const void *domain, const void *event);
	int (*domain_pop)(const void *domain);
	const void *(*register_a)(const void *domain, const void *text);
	const void *(*register_w)(const void *domain, const void *text);
	const void *(*create_a)(const void *name), *(*create_w)(const void *name);
} next;

#define PASS_ON(hook, ...)	(next.hook ? next.hook(__VA_ARGS__) : 0)

/* Defines the three hooks that take their text in one form. */
#define DEFINE_HOOKS(form, text_of)							\
static void hook_mark_##form(const void *text)						\
{											\
	PASS_ON(mark_##form, text);							\
	mark(text_of(text));								\
}											\
static uint64_t hook_start_##form(const void *name)					\
{											\
	return range_start(NULL, text_of(name), PASS_ON(start_##form, name));		\
}											\
static int hook_push_##form(const void *name)						\
{											\
	PASS_ON(push_##form, name);							\
	return range_push(NULL, text_of(name));						\
}

DEFINE_HOOKS(ex, of_attributes)
DEFINE_HOOKS(a, of_bytes)
DEFINE_HOOKS(w, of_wide)

static void hook_end(uint64_t id)
{
	range_end(NULL, id);
	PASS_ON(end, id);
}

static int hook_pop(void)
{
	int level = range_pop(NULL);

	PASS_ON(pop);
	return level;
}

static void hook_domain_mark(const void *domain, const void *event)
{
	PASS_ON(domain_mark, domain, event);
	mark(of_attributes(event));
}

static uint64_t hook_domain_start(const void *domain, const void *event)
{
	return range_start(domain, of_attributes(event), PASS_ON(domain_start, domain, event));
}

static void hook_domain_end(const void *domain, uint64_t id)
{
	range_end(domain, id);
	PASS_ON(domain_end, domain, id);
}

static int hook_domain_push(const void *domain, const void *event)
{
	PASS_ON(domain_push, domain, event);
	return range_push(domain, of_attributes(event));
}

static int hook_domain_pop(const void *domain)
{
	int level = range_pop(domain);

	PASS_ON(domain_pop, domain);
	return level;
}

static const void *hook_register_a(const void *domain, const void *text)
{
	return text_register(of_bytes(text), PASS_ON(register_a, domain, text));
}

static const void *hook_register_w(const void *domain, const void *text)
{
	return text_register(of_wide(text), PASS_ON(register_w, domain, text));
}

static const void *hook_create_a(const void *name)
{
	return next.create_a ? next.create_a(name) : text_register(of_bytes(name), NULL);
}

static const void *hook_create_w(const void *name)
{
	return next.create_w ? next.create_w(name) : text_register(of_wide(name), NULL);
}

#define HOOK(module, slot, name)	{ MODULE_##module, slot, hook_##name, &next.name }

static const struct hook {
	int module;
	unsigned int slot;
	void *ours, *theirs;
} hooks[] = {
	HOOK(CORE, 1, mark_ex), HOOK(CORE, 2, mark_a), HOOK(CORE, 3, mark_w),
	HOOK(CORE, 4, start_ex), HOOK(CORE, 5, start_a), HOOK(CORE, 6, start_w),
	HOOK(CORE, 7, end),
	HOOK(CORE, 8, push_ex), HOOK(CORE, 9, push_a), HOOK(CORE, 10, push_w),
	HOOK(CORE, 11, pop),
	HOOK(CORE2, 1, domain_mark), HOOK(CORE2, 2, domain_start), HOOK(CORE2, 3, domain_end),
	HOOK(CORE2, 4, domain_push), HOOK(CORE2, 5, domain_pop),
	HOOK(CORE2, 10, register_a), HOOK(CORE2, 11, register_w),
	HOOK(CORE2, 12, create_a), HOOK(CORE2, 13, create_w),
};

#define HOOKS	(sizeof(hooks) / sizeof(*hooks))

static void initialize(void)
{
	const char *path = getenv(ENV_NEXT);

	markers_init();
	if (!path || !*path)
		return;
	next_library = dlopen(path, RTLD_LAZY);
	if (!next_library)
		warn_user("cannot pass NVTX calls on to", path, dlerror());
}

/* Calls the other library's entry point of this name, if it has one. */
static int initialize_next(const char *name, void *argument)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	int (*entry)(void *argument);
	int saved = errno, result = 0;

	pthread_once(&once, initialize);
	entry = next_library ? dlsym(next_library, name) : NULL;
	/* The other library may be this one, under another path. */
	if (entry && !inside_next) {
		inside_next = true;
		result = entry(argument);
		inside_next = false;
	}
	errno = saved;
	return result;
}

static void **find_slot(const struct callbacks *callbacks, const struct hook *hook)
{
	unsigned int count;
	void ***slots;

	if (!callbacks->get_slots(hook->module, &slots, &count) || hook->slot >= count)
		return NULL;
	return slots[hook->slot];
}

/* Whether @path is below a directory whose name starts with @prefix, and which holds @program. */
static bool installed_with(const char *path, const char *prefix, const char *program)
{
	const char *start = strstr(path, prefix), *end = start ? strchr(start + 1, '/') : NULL;
	char other[PATH_MAX];

	if (!end)
		return false;
	snprintf(other, sizeof(other), "%.*s/%s", (int)(end - path), path, program);
	return !access(other, F_OK);
}

/* The programs of Nsight Systems have NVTX ranges of their own, which are not the user's. */
static bool is_part_of_nsys(void)
{
	char path[PATH_MAX] = "";
	int saved = errno;
	bool is_part = readlink("/proc/self/exe", path, sizeof(path) - 1) > 0 &&
		       (installed_with(path, "/target-linux-", "nsys") ||
			installed_with(path, "/host-linux-", "QdstrmImporter"));

	errno = saved;
	return is_part;
}

int InitializeInjectionNvtx2(const void *(*get_table)(uint32_t id))
{
	const struct callbacks *callbacks = get_table(TABLE_CALLBACKS);
	void **slots[HOOKS], *before[HOOKS];
	int chained;

	if (!callbacks || is_part_of_nsys())
		return initialize_next(__func__, get_table);
	for (size_t i = 0; i < HOOKS; i++) {
		slots[i] = find_slot(callbacks, &hooks[i]);
		before[i] = slots[i] ? *slots[i] : NULL;
	}
	chained = initialize_next(__func__, get_table);
	if (next_library && !chained)
		warn_user("cannot pass NVTX calls on to", getenv(ENV_NEXT), "it did not initialize");
	for (size_t i = 0; i < HOOKS; i++) {
		if (!slots[i])
			continue;
		if (chained && *slots[i] != before[i] && *slots[i] != hooks[i].ours)
			memcpy(hooks[i].theirs, slots[i], sizeof(void *));
		*slots[i] = hooks[i].ours;
	}
	return 1;
}

/* NVTX's extensions, such as those for payloads and counters, are left to the other library. */
int InitializeInjectionNvtxExtension(void *module)
{
	return initialize_next(__func__, module);
}

/*
 * A profiler that starts the program overwrites or removes ENV_INJECTION. This library is therefore
 * preloaded too, and puts itself in front again.
 */
__attribute__((constructor)) static void stay_in_front(void)
{
	const char *other = getenv(ENV_INJECTION) ?: "";
	typeof(setenv) *set;
	Dl_info self;

	if (!getenv(ENV_NEXT) || !dladdr(&next, &self) || !strcmp(other, self.dli_fname))
		return;
	/* bash has a setenv() of its own, which does not work before main(). */
	set = dlsym(RTLD_NEXT, "setenv");
	if (set && !set(ENV_NEXT, other, 1))
		set(ENV_INJECTION, self.dli_fname, 1);
}
