// SPDX-License-Identifier: GPL-2.0
/*
 * Makes the NVTX calls that its arguments name, and fails if one returns a wrong value or changes
 * errno. selftests/fixtures/nvtx.sh lists the markers that they must give.
 */
#include <dlfcn.h>
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <nvtx3/nvToolsExt.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define THREADS	4
#define ROUNDS	50

#define check(condition)					\
	do {							\
		if (!(condition))				\
			errx(1, "not true: " #condition);	\
	} while (0)

#define EVENT(type, member, value)						\
	(&(nvtxEventAttributes_t){						\
		.version = NVTX_VERSION, .size = NVTX_EVENT_ATTRIB_STRUCT_SIZE,	\
		.messageType = NVTX_MESSAGE_TYPE_##type, .message.member = value })

static void forms(void)
{
	nvtxDomainHandle_t one = nvtxDomainCreateA("one"), two = nvtxDomainCreateW(L"two");
	nvtxStringHandle_t narrow = nvtxDomainRegisterStringA(one, "registered a");
	nvtxStringHandle_t wide = nvtxDomainRegisterStringW(two, L"registered w");
	nvtxRangeId_t ids[4];

	nvtxDomainNameCategoryA(one, 1, "a call that is not hooked");
	nvtxMarkA("mark a");
	nvtxMarkW(L"mark w");
	nvtxMarkEx(EVENT(ASCII, ascii, "mark ex"));
	nvtxDomainMarkEx(two, EVENT(REGISTERED, registered, wide));

	check(nvtxRangePushA("push a") == 0);
	check(nvtxRangePushW(L"push w") == 1);
	check(nvtxDomainRangePushEx(one, EVENT(REGISTERED, registered, narrow)) == 0);
	check(nvtxRangePushEx(EVENT(UNICODE, unicode, L"push ex")) == 2);
	check(nvtxDomainRangePop(one) == 0);
	check(nvtxDomainRangePop(NULL) == 2);
	check(nvtxRangePop() == 1);
	check(nvtxRangePop() == 0);

	ids[0] = nvtxRangeStartA("start a");
	ids[1] = nvtxRangeStartW(L"start w");
	ids[2] = nvtxRangeStartEx(EVENT(ASCII, ascii, "start ex"));
	ids[3] = nvtxDomainRangeStartEx(two, EVENT(ASCII, ascii, "start in two"));
	for (int i = 0; i < 3; i++)
		nvtxRangeEnd(ids[i]);
	nvtxDomainRangeEnd(two, ids[3]);
}

static void mistakes(void)
{
	nvtxRangeId_t id;

	errno = EDOM;
	id = nvtxRangeStartA("once");
	check(nvtxRangePop() < 0);
	nvtxRangeEnd(0);
	nvtxRangeEnd(id + 1000);
	nvtxRangeEnd(id);
	nvtxRangeEnd(id);
	nvtxMarkA(NULL);
	nvtxMarkEx(NULL);
	nvtxMarkEx(EVENT(REGISTERED, registered, (void *)8));
	check(nvtxDomainCreateA("same") == nvtxDomainCreateW(L"same"));
	check(errno == EDOM);
}

static void range(const char *name)
{
	nvtxRangePushA(name);
	nvtxRangePop();
}

static void names(void)
{
	char name[2001] = "";

	range("");
	range("E|x");
	range("\n");
	nvtxMarkA("B|x");
	nvtxMarkA("S|x|5");
	nvtxMarkW(L"\xe9\x20ac\x1f600\xd800");
	for (int i = 0; i < 1000; i++)
		strcat(name, i ? "\xc3\xa9" : "x");
	range(name);
	strcat(name, "x");
	range(name);
}

static void *end_range(void *id)
{
	nvtxRangeEnd(*(nvtxRangeId_t *)id);
	check(nvtxRangePop() < 0);
	return NULL;
}

static void crossing(void)
{
	nvtxRangeId_t first = nvtxRangeStartA("handed over"), second;
	pthread_t thread;

	nvtxRangePushA("stays");
	check(!pthread_create(&thread, NULL, end_range, &first) && !pthread_join(thread, NULL));
	nvtxRangePop();

	first = nvtxRangeStartA("twin");
	second = nvtxRangeStartA("twin");
	nvtxRangeEnd(first);
	nvtxRangeEnd(second);
}

static void *rounds(void *unused)
{
	for (int i = 0; i < ROUNDS; i++) {
		check(nvtxRangePushA("round") == 0);
		nvtxRangeEnd(nvtxRangeStartA("inner"));
		check(nvtxRangePop() == 0);
	}
	return unused;
}

static void threads(void)
{
	pthread_t all[THREADS];

	for (int i = 0; i < THREADS; i++)
		check(!pthread_create(&all[i], NULL, rounds, NULL));
	for (int i = 0; i < THREADS; i++)
		pthread_join(all[i], NULL);
}

/* Closes descriptors as Python's subprocess does, and gives their numbers to the file "decoy". */
static void children(void)
{
	int status;

	nvtxRangePushA("parent");
	if (!fork()) {
		range("forked");
		closefrom(3);
		for (int i = 0; i < 8; i++)
			check(open("decoy", O_WRONLY | O_CREAT | O_APPEND, 0666) >= 0);
		range("closed");
		execl("/proc/self/exe", "nvtx-calls", "step", NULL);
		err(1, "exec");
	}
	check(wait(&status) > 0 && !status);
	nvtxRangePop();
}

static void step(void)
{
	range("step");
}

/* NVTX 2 is a library. Its ranges share their stack with those of the header's NVTX 3. */
static void version2(void)
{
	void *library = dlopen("libnvToolsExt.so.1", RTLD_NOW);
	int (*push)(const char *name);
	int (*pop)(void);

	check(library);
	push = dlsym(library, "nvtxRangePushA");
	pop = dlsym(library, "nvtxRangePop");
	check(push("version 2") == 0);
	check(nvtxRangePushA("version 3") == 1);
	check(pop() == 1);
	check(nvtxRangePop() == 0);
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} parts[] = {
		{ "forms", forms }, { "mistakes", mistakes }, { "names", names },
		{ "crossing", crossing }, { "threads", threads }, { "children", children },
		{ "step", step }, { "version2", version2 }, { NULL, NULL },
	};

	for (int i = 1, k; i < argc; i++) {
		for (k = 0; parts[k].name && strcmp(parts[k].name, argv[i]); k++)
			;
		check(parts[k].name);
		parts[k].run();
	}
	return 0;
}
