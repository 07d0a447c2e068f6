// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <traceevent/event-parse.h>
#include <unistd.h>

#include "base/array.h"
#include "trace/tracepoint_text.h"

#define DEATHS_MAX	8
#define PATIENCE_S	2
#define FORMAT_MAX	(256 * 1024)

#ifdef __aarch64__
#define OWN_ARCH	AUDIT_ARCH_AARCH64
#else
#define OWN_ARCH	AUDIT_ARCH_X86_64
#endif

#define LOAD(member)	BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, member))
#define REFUSE		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM)
#define ALLOW		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)
#define IF_CALL(name)	BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_##name, 0, 1)

/* The answer is a byte that says whether there is a text, and then the text. */
struct request {
	u64 ns;
	u8 record[KFT_RECORD_MAX];
};

/* The child has its own copy of all that the parent knew when it forked. */
struct child {
	struct tracepoints *all;
	struct symbols *symbols;
	struct map parsed;	/* struct tep_event, by number */
	struct request request;
	/* A record's offsets and lengths have 16 bits. Whatever they reach beyond it reads as 0. */
	u8 zeroes[2 << 16];
};

static char *resolve(void *context, unsigned long long *address, char **module)
{
	const struct child *child = context;
	const struct symbol *symbol = symbols_find(child->symbols, *address, child->request.ns);

	if (!symbol)
		return NULL;
	*address = symbol->address;
	*module = symbol->image->id ? (char *)symbol->image->name : NULL;
	return (char *)symbol->name;
}

/* Each format gets a handle of its own, since the kernel gives the id of one that is gone again. */
static struct tep_event *parse(struct child *child, const struct tracepoint *tracepoint)
{
	const struct map *constants = &child->all->constants;
	size_t size = strlen(tracepoint->format);
	struct tep_handle *tep = size <= FORMAT_MAX ? tep_alloc() : NULL;
	struct tep_event *event = NULL;

	if (!tep)
		return NULL;
	tep_set_long_size(tep, sizeof(u64));
	tep_set_function_resolver(tep, resolve, child);
	for (size_t i = 0; tracepoint->has_addresses && i < constants->size; i++) {
		const char *text = constants->slots[i].value;

		if (text && *text)
			tep_register_print_string(tep, text, constants->slots[i].key);
	}
	return tep_parse_format(tep, &event, tracepoint->format, size, "") ? NULL : event;
}

static bool print(struct child *child, size_t size, struct trace_seq *out)
{
	struct kft_event hit = { .body = child->request.record };
	struct tep_record record = { .data = child->request.record, .size = (int)size };
	u32 number = kft_event_tracepoint(&hit);
	struct tep_event *event = map_get(&child->parsed, number) ?:
				  parse(child, tracepoint_of(child->all, &hit));
	u16 id;

	if (!event || event->flags & TEP_EVENT_FL_FAILED)
		return false;
	map_put(&child->parsed, number, event);
	id = (u16)event->id;
	memcpy(record.data, &id, sizeof(id));
	tep_print_event(event->tep, out, &record, "%s", TEP_PRINT_INFO);
	return !(event->flags & TEP_EVENT_FL_FAILED);
}

/* The child dies quietly, keeps no pager waiting, and leaves Ctrl-C to its parent. */
static void detach_from_user(int socket)
{
	int null = open("/dev/null", O_RDWR);

	prctl(PR_SET_DUMPABLE, 0);
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	for (int number = 1; number < SIGRTMIN; number++)
		signal(number, number == SIGINT ? SIG_IGN : SIG_DFL);
	for (int fd = 0; fd < FD_SETSIZE; fd++) {
		if (fd != socket && fd <= STDERR_FILENO)
			dup2(null, fd);
		else if (fd != socket)
			close(fd);
	}
}

/* Even if a format takes the library over, it can only answer. This is done where it can be. */
static void confine(void)
{
	struct sock_filter rules[] = {
		LOAD(arch), BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, OWN_ARCH, 1, 0), REFUSE, LOAD(nr),
		IF_CALL(recvfrom), ALLOW, IF_CALL(sendto), ALLOW, IF_CALL(exit_group), ALLOW,
		IF_CALL(brk), ALLOW, IF_CALL(mmap), ALLOW, IF_CALL(mremap), ALLOW,
		IF_CALL(munmap), ALLOW, IF_CALL(madvise), ALLOW, REFUSE,
	};
	struct sock_fprog filter = { ARRAY_SIZE(rules), rules };

	prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
	prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter);
}

/* It ends the process. */
static void serve(int socket, struct tracepoints *all, struct symbols *symbols)
{
	struct child *child = xcalloc(1, sizeof(*child));
	struct trace_seq out;
	ssize_t size;

	detach_from_user(socket);
	confine();
	child->all = all;
	child->symbols = symbols;
	trace_seq_init(&out);
	while ((size = recv(socket, &child->request, sizeof(child->request), 0)) > 0) {
		trace_seq_reset(&out);
		trace_seq_putc(&out, '+');
		if (!print(child, (size_t)size - offsetof(struct request, record), &out))
			out.buffer[0] = '-';
		send(socket, out.buffer, MIN(out.len, TRACEPOINT_TEXT_MAX), MSG_NOSIGNAL);
		memset(&child->request, 0, (size_t)size);
	}
	_exit(0);
}

static void stop(struct tracepoint_printer *printer)
{
	if (!printer->child)
		return;
	close(printer->socket);
	kill(printer->child, SIGKILL);
	TEMP_FAILURE_RETRY(waitpid(printer->child, NULL, 0));
	printer->child = 0;
}

static bool start(struct tracepoint_printer *printer, struct tracepoints *all,
		  struct symbols *symbols)
{
	struct timeval patience = { .tv_sec = PATIENCE_S };
	int ends[2];
	pid_t child;

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends))
		return false;
	child = fork();
	if (!child) {
		close(ends[0]);
		serve(ends[1], all, symbols);
	}
	close(ends[1]);
	if (child < 0) {
		close(ends[0]);
		return false;
	}
	setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof(patience));
	printer->child = child;
	printer->socket = ends[0];
	printer->text = printer->text ?: xcalloc(1, TRACEPOINT_TEXT_MAX + 1);
	return true;
}

/* A child that is merely kept from running, on a busy machine, is waited for. */
static bool is_looping(pid_t child, time_t *first_seen)
{
	struct timespec used;
	clockid_t clock;

	if (clock_getcpuclockid(child, &clock) || clock_gettime(clock, &used))
		return true;
	if (*first_seen < 0)
		*first_seen = used.tv_sec;
	return used.tv_sec > *first_seen + 1;
}

/* Returns the size of the answer, or 0 if the child has died or hangs. */
static size_t ask(struct tracepoint_printer *printer, const struct kft_event *event)
{
	size_t size = offsetof(struct request, record) + event->body_size;
	time_t first_seen = -1;
	struct request request;
	ssize_t got;

	request.ns = event->ns;
	memcpy(request.record, event->body, event->body_size);
	if (TEMP_FAILURE_RETRY(send(printer->socket, &request, size, MSG_NOSIGNAL)) < 0)
		return 0;
	do
		got = TEMP_FAILURE_RETRY(recv(printer->socket, printer->text,
					      TRACEPOINT_TEXT_MAX, 0));
	while (got < 0 && errno == EAGAIN && !is_looping(printer->child, &first_seen));
	return got > 0 ? (size_t)got : 0;
}

/* Checks that the record has all its fields, and looks up the strings that it points to. */
static bool prepare(struct tracepoints *all, const struct tracepoint *tracepoint,
		    const struct kft_event *event)
{
	for (size_t i = 0; i < tracepoint->nr_fields; i++) {
		const struct tracepoint_field *field = &tracepoint->fields[i];
		u64 address;
		size_t size;

		if (!tracepoint_bytes(field, event, &size))
			return false;
		if (tracepoint_address(field, TRACEPOINT_CONSTANT, event, &address))
			tracepoints_constant(all, address);
	}
	return true;
}

const char *tracepoint_text(struct tracepoint_printer *printer, struct tracepoints *all,
			    struct symbols *symbols, const struct kft_event *event)
{
	struct tracepoint *tracepoint = tracepoint_of(all, event);
	size_t size;

	if (!tracepoint->format || tracepoint->is_unprintable || printer->deaths == DEATHS_MAX ||
	    !prepare(all, tracepoint, event))
		return NULL;
	/* Only the running kernel can give more, and then the child needs a newer copy. */
	if (printer->known != all->found.size)
		stop(printer);
	printer->known = all->found.size;
	size = printer->child || start(printer, all, symbols) ? ask(printer, event) : 0;
	if (!size) {
		stop(printer);
		printer->deaths++;
	}
	if (!size || size == TRACEPOINT_TEXT_MAX || *printer->text != '+') {
		tracepoint->is_unprintable = true;
		return NULL;
	}
	while (printer->text[size - 1] == '\n' || printer->text[size - 1] == ' ')
		size--;
	printer->text[size] = '\0';
	return printer->text + 1;
}

void tracepoint_printer_free(struct tracepoint_printer *printer)
{
	stop(printer);
	free(printer->text);
	*printer = (struct tracepoint_printer){ 0 };
}
