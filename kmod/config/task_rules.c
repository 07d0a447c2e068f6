// SPDX-License-Identifier: GPL-2.0
#include <linux/ctype.h>
#include <linux/pid_namespace.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>

#include "cgroups.h"
#include "task_rules.h"

#define EXITED		"(exited)"
#define REMOVED		" (removed)"
#define EXPECTED	"expected 'pid N', 'tid N', 'comm GLOB' or 'cgroup PATH'"
#define SEPARATORS	" \t,"

static const char *const kind_names[] = {
	[KFT_BY_PID] = "pid", [KFT_BY_TID] = "tid", [KFT_BY_COMM] = "comm",
	[KFT_BY_CGROUP] = "cgroup",
};

struct kft_tasks *kft_tasks_new(void)
{
	return kvzalloc(sizeof(struct kft_tasks), GFP_KERNEL);
}

void kft_tasks_free(struct kft_tasks *tasks)
{
	unsigned int i;

	for (i = 0; tasks && i < tasks->count; i++) {
		put_pid(tasks->rules[i].pid);
		kft_cgroup_put(tasks->rules[i].cgroup);
		kfree(tasks->rules[i].path);
	}
	kvfree(tasks);
}

static bool name_the_same(const struct kft_task_rule *a, const struct kft_task_rule *b)
{
	if (a->kind != b->kind)
		return false;
	if (a->kind == KFT_BY_CGROUP)
		return a->cgroup == b->cgroup && (a->cgroup || !strcmp(a->path, b->path));
	return a->pid == b->pid && (a->pid || a->number == b->number) && !strcmp(a->glob, b->glob);
}

int kft_tasks_add(struct kft_tasks *tasks, const struct kft_task_rule *rule,
		  struct kft_parse_error *error)
{
	const struct kft_task_rule *other;
	char *path;

	for (other = tasks->rules; other < tasks->rules + tasks->count; other++)
		if (other->exclude == rule->exclude && name_the_same(other, rule))
			return 0;
	if (tasks->count == KFT_TASK_RULES_MAX)
		return kft_reject(error, NULL, "more than %d rules", KFT_TASK_RULES_MAX);
	path = kstrdup(rule->path, GFP_KERNEL);
	if (rule->path && !path)
		return -ENOMEM;
	tasks->rules[tasks->count] = *rule;
	tasks->rules[tasks->count++].path = path;
	tasks->has_includes |= !rule->exclude;
	tasks->has_cgroups |= !!rule->cgroup;
	get_pid(rule->pid);
	kft_cgroup_get(rule->cgroup);
	return 0;
}

/* Returns a reference to the rule's pid, or NULL. In a "pid" rule, any thread names its process. */
static struct pid *get_rule_pid(const struct kft_task_rule *rule)
{
	struct task_struct *task;
	struct pid *pid = NULL;

	rcu_read_lock();
	task = pid_task(find_vpid(rule->number), PIDTYPE_PID);
	if (task)
		pid = get_task_pid(task, rule->kind == KFT_BY_PID ? PIDTYPE_TGID : PIDTYPE_PID);
	rcu_read_unlock();
	return pid;
}

static int parse_number(struct kft_tasks *edits, struct kft_task_rule rule, const char **at,
			struct kft_parse_error *error)
{
	size_t size = strcspn(*at, SEPARATORS "#");
	const char *start = *at;
	char digits[12];
	int err;

	strscpy(digits, start, min(size + 1, sizeof(digits)));
	if (size >= sizeof(digits) || kstrtoint(digits, 10, &rule.number) || rule.number < 1)
		return kft_reject(error, start, "expected a %s from 1 to %d",
				  kind_names[rule.kind], INT_MAX);
	*at += size + strspn(start + size, SEPARATORS);
	if (strstarts(*at, EXITED)) {
		*at += strlen(EXITED);
		return kft_tasks_add(edits, &rule, error);
	}
	rule.pid = get_rule_pid(&rule);
	if (!rule.pid)
		return kft_reject(error, start, "no task has the id %d", rule.number);
	err = kft_tasks_add(edits, &rule, error);
	put_pid(rule.pid);
	return err;
}

/* A task's name can hold blanks, commas and '#', so it runs to the end of the line. */
static int parse_comm(struct kft_tasks *edits, bool exclude, const char *at,
		      struct kft_parse_error *error)
{
	struct kft_task_rule rule = { .kind = KFT_BY_COMM, .exclude = exclude };
	size_t size = strlen(at), i;

	while (size && isspace(at[size - 1]))
		size--;
	if (size > 2 && at[0] == '"' && at[size - 1] == '"') {
		at++;
		size -= 2;
	}
	if (!size || size >= KFT_TASK_GLOB_MAX)
		return kft_reject(error, at, "expected a name or glob of 1 to %d characters",
				  KFT_TASK_GLOB_MAX - 1);
	for (i = 0; i < size; i++)
		if ((u8)at[i] < ' ')
			return kft_reject(error, at + i, "use '?' for a control character");
	memcpy(rule.glob, at, size);
	if (size >= KFT_COMM_LEN && !strpbrk(rule.glob, "*[\\"))
		return kft_reject(error, at + KFT_COMM_LEN - 1,
				  "the kernel keeps only %d characters of a task's name",
				  KFT_COMM_LEN - 1);
	return kft_tasks_add(edits, &rule, error);
}

static bool ends_with_removed(const char *text, size_t size)
{
	return size > strlen(REMOVED) &&
	       !memcmp(text + size - strlen(REMOVED), REMOVED, strlen(REMOVED));
}

/* A path runs to the end of the line too. It may be a whole line of /proc/PID/cgroup. */
static int parse_cgroup(struct kft_tasks *edits, bool exclude, const char *at,
			struct kft_parse_error *error)
{
	struct kft_task_rule rule = { .kind = KFT_BY_CGROUP, .exclude = exclude };
	bool removed;
	size_t size;
	int err;

	at += str_has_prefix(at, "0::");
	if (*at != '/')
		return kft_reject(error, at, "expected a cgroup v2 path that begins with '/'");
	for (size = strlen(at); isspace(at[size - 1]) && isascii(at[size - 1]); )
		size--;
	removed = ends_with_removed(at, size);
	rule.path = kstrndup(at, size - (removed ? strlen(REMOVED) : 0), GFP_KERNEL);
	if (!rule.path)
		return -ENOMEM;
	err = removed ? 0 : kft_cgroup_find(rule.path, &rule.cgroup, at, error);
	err = err ?: kft_tasks_add(edits, &rule, error);
	kft_cgroup_put(rule.cgroup);
	kfree(rule.path);
	return err;
}

static bool take_word(const char **at, const char *word)
{
	size_t size = str_has_prefix(*at, word);

	if (!size || ((*at)[size] && !isspace((*at)[size])))
		return false;
	*at = skip_spaces(*at + size);
	return true;
}

/* Moves past separators, and tells whether only a comment or nothing follows. */
static bool is_end_of_line(const char **at)
{
	*at += strspn(*at, SEPARATORS);
	return !**at || **at == '#';
}

int kft_tasks_parse(struct kft_tasks *edits, const char *line, struct kft_parse_error *error)
{
	struct kft_task_rule rule = { .kind = KFT_BY_PID };
	int err = 0;

	line += strspn(line, SEPARATORS);
	rule.exclude = *line == '!';
	line += rule.exclude;
	if (rule.exclude && is_end_of_line(&line))
		return kft_reject(error, line, EXPECTED " after '!'");

	while (!err && !is_end_of_line(&line)) {
		if (take_word(&line, kind_names[KFT_BY_COMM]))
			return parse_comm(edits, rule.exclude, line, error);
		if (take_word(&line, kind_names[KFT_BY_CGROUP]))
			return parse_cgroup(edits, rule.exclude, line, error);
		if (take_word(&line, kind_names[KFT_BY_PID]))
			rule.kind = KFT_BY_PID;
		else if (take_word(&line, kind_names[KFT_BY_TID]))
			rule.kind = KFT_BY_TID;
		else if (*line == '!')
			return kft_reject(error, line,
					  "'!' must begin the line, and covers all of it");
		else if (!isdigit(*line))
			return kft_reject(error, line, EXPECTED);
		err = parse_number(edits, rule, &line, error);
	}
	return err;
}

static int show_cgroup(struct seq_file *out, const struct kft_task_rule *rule)
{
	char *path = kft_cgroup_path(rule->cgroup);
	size_t size;

	if (IS_ERR(path))
		return PTR_ERR(path);
	/* A cgroup outside the reader's namespace has no path that could be written back. */
	if (!path) {
		seq_printf(out, "cgroup %s" REMOVED "\n", rule->path);
		return 0;
	}
	/* A slash protects an ending that would not be read back as part of the name. */
	size = strlen(path);
	seq_printf(out, "cgroup %s%s%s\n", path,
		   strchr(" \t\v\f", path[size - 1]) || ends_with_removed(path, size) ? "/" : "",
		   kft_cgroup_is_removed(rule->cgroup) ? REMOVED : "");
	kfree(path);
	return 0;
}

int kft_task_rule_show(struct seq_file *out, const struct kft_task_rule *rule)
{
	bool alive;

	if (rule->exclude)
		seq_putc(out, '!');
	if (rule->kind == KFT_BY_CGROUP)
		return show_cgroup(out, rule);
	if (rule->kind == KFT_BY_COMM) {
		seq_printf(out, "comm %s\n", rule->glob);
		return 0;
	}
	rcu_read_lock();
	alive = pid_task(rule->pid, PIDTYPE_PID);
	rcu_read_unlock();
	/* A task outside the reader's namespace has no number that could be written back. */
	if (alive && pid_vnr(rule->pid))
		seq_printf(out, "%s %d\n", kind_names[rule->kind], pid_vnr(rule->pid));
	else
		seq_printf(out, "%s %d " EXITED "\n", kind_names[rule->kind], rule->number);
	return 0;
}
