// SPDX-License-Identifier: GPL-2.0
/*
 * A profiler in a container knows its tasks by other ids than the module does. The recording lists
 * those ids, but several containers can use the same ones, and an old recording has no list. So the
 * ids propose a process, and the anchors confirm it or find another.
 */
#include "base/message.h"
#include "import/align.h"

/* A vote can take a tenth of a second, and after this many the ids alone decide. */
#define VOTES_MAX	256

struct alignment {
	struct gpu_profile *profile;
	const struct survey *survey;
	struct time_span common;
	size_t nr_anchors;
	unsigned int nr_votes;
	struct map claimed;		/* the recording's tasks that are matched, by their keys */
	struct anchor_pair *pairs;
	size_t nr_pairs;
	struct clock_band seed;
	unsigned int seed_votes;
};

/* The threads of one process of the profile. */
struct process {
	struct profile_thread **threads;
	size_t count;
	u32 pid;
};

/* A process of the recording that may be the same as one of the profile. */
struct candidate {
	u32 pid;
	bool nested;			/* it has the profile's ids in a nested namespace */
	u64 score;
	unsigned int votes;		/* the most that one of its threads got, for @seed */
	struct clock_band seed;
};

static void add_anchor(void *context, const struct gpu_row *row)
{
	struct alignment *alignment = context;
	struct gpu_profile *profile = alignment->profile;
	u64 key = row->type == ROW_IOCTL ? ANCHOR_IOCTL : marker_key(row->name, row->name_size);
	s64 ns = row->ns + profile->shift_ns;
	struct anchors *anchors;

	if (alignment->nr_anchors == ANCHORS_MAX ||
	    ns + row->duration_ns + SEARCH_NS < (s64)alignment->common.first_ns ||
	    (key != ANCHOR_IOCTL && !map_get(&alignment->survey->markers, key)))
		return;
	alignment->nr_anchors++;
	anchors = &profile_thread(profile, row->pid, row->tid)->anchors;
	array_add(anchors->all, anchors->count, (struct anchor){ ns, ns + row->duration_ns, key });
}

static struct anchor_pair pair_of(const struct alignment *alignment,
				  const struct profile_thread *thread,
				  const struct surveyed_task *task)
{
	return (struct anchor_pair){ &thread->anchors, &task->anchors, alignment->common };
}

static unsigned int vote(struct alignment *alignment, const struct profile_thread *thread,
			 const struct surveyed_task *task, bool strict, struct clock_band *seed)
{
	struct anchor_pair pair = pair_of(alignment, thread, task);

	if (!thread->anchors.count || !task->anchors.count || alignment->nr_votes++ >= VOTES_MAX)
		return 0;
	return clock_vote(&pair, strict, seed);
}

static void offer_seed(struct alignment *alignment, unsigned int votes, struct clock_band seed)
{
	if (votes > alignment->seed_votes) {
		alignment->seed_votes = votes;
		alignment->seed = seed;
	}
}

/* Returns the recording's id for @thread if it is of @candidate, or 0 if that is unknown. */
static u32 tid_in(const struct survey *survey, const struct candidate *candidate,
		  const struct profile_thread *thread)
{
	size_t at = survey_find_id(survey, thread->pid, candidate->pid, thread->tid);

	if (!candidate->nested)
		return thread->tid;
	return at < survey->nr_ids && survey->ids[at].pid == candidate->pid &&
	       survey->ids[at].nested_pid == thread->pid &&
	       survey->ids[at].nested_tid == thread->tid ? survey->ids[at].tid : 0;
}

static const struct surveyed_task *find_task(const struct survey *survey, u32 pid, u32 tid)
{
	return map_get(&survey->tasks.by_key, thread_key(pid, tid));
}

/*
 * Agreeing anchors weigh most, then equal names, then merely having events. A container's ids are
 * small, like those of the kernel's threads, so being listed under such an id counts too.
 */
static void weigh(struct alignment *alignment, const struct process *process,
		  struct candidate *candidate)
{
	for (size_t i = 0; i < process->count; i++) {
		const struct profile_thread *thread = process->threads[i];
		u32 tid = tid_in(alignment->survey, candidate, thread);
		const struct surveyed_task *task =
			find_task(alignment->survey, candidate->pid, tid);
		struct clock_band seed;
		unsigned int votes;

		candidate->score += candidate->nested && tid ? 2 : 0;
		if (!task)
			continue;
		votes = vote(alignment, thread, task, false, &seed);
		candidate->score += 1 + (strcmp(task->comm, thread->comm) ? 0 : 4) + 8 * votes;
		if (votes > candidate->votes) {
			candidate->votes = votes;
			candidate->seed = seed;
		}
	}
}

/* Returns the best candidate by ids. Its score is 0 if there is none, or no single one. */
static struct candidate choose_by_ids(struct alignment *alignment, const struct process *process,
				      bool *tied)
{
	const struct survey *survey = alignment->survey;
	struct candidate best = { .pid = process->pid };

	weigh(alignment, process, &best);
	for (size_t at = survey_find_id(survey, process->pid, 0, 0);
	     at < survey->nr_ids && survey->ids[at].nested_pid == process->pid; at++) {
		struct candidate next = { .pid = survey->ids[at].pid, .nested = true };

		if (at && survey->ids[at - 1].pid == next.pid &&
		    survey->ids[at - 1].nested_pid == process->pid)
			continue;
		weigh(alignment, process, &next);
		if (next.score >= best.score)
			*tied = next.score && next.score == best.score && next.pid != best.pid;
		if (next.score > best.score)
			best = next;
	}
	if (*tied)
		best = (struct candidate){ .pid = process->pid };
	return best;
}

static void adopt(struct alignment *alignment, struct profile_thread *thread, u32 pid, u32 tid)
{
	const struct surveyed_task *task = find_task(alignment->survey, pid, tid);

	thread->host_pid = pid;
	thread->host_tid = tid ?: thread->tid;
	if (!task)
		return;
	if (!*thread->comm || pid != thread->pid || task->anchors.count)
		memcpy(thread->comm, task->comm, sizeof(thread->comm));
	thread->recorded = &task->markers;
	map_put(&alignment->claimed, thread_key(pid, tid), thread);
	array_add(alignment->pairs, alignment->nr_pairs, pair_of(alignment, thread, task));
}

/* Returns the one free task that made the same calls as @thread. Unless 0, @pid is its process. */
static const struct surveyed_task *find_by_anchors(struct alignment *alignment,
						   const struct profile_thread *thread, u32 pid)
{
	const struct ordered_map *tasks = &alignment->survey->tasks;
	const struct surveyed_task *best = NULL;
	struct clock_band best_seed = { 0 };
	unsigned int most = 0;

	for (size_t i = 0; thread->anchors.count && i < tasks->count; i++) {
		const struct surveyed_task *task = tasks->items[i].value;
		struct clock_band seed;
		unsigned int votes;

		if ((pid && task->pid != pid) ||
		    map_get(&alignment->claimed, tasks->items[i].key) ||
		    (task->tid == task->pid) != (thread->tid == thread->pid))
			continue;
		votes = vote(alignment, thread, task, true, &seed);
		if (votes && votes >= most) {
			best = votes > most ? task : NULL;
			most = votes;
			best_seed = seed;
		}
	}
	if (best)
		offer_seed(alignment, most, best_seed);
	return best;
}

/* Returns the process's id in the recording, or 0. */
static u32 match_by_anchors(struct alignment *alignment, const struct process *process)
{
	u32 pid = 0;

	for (size_t i = 0; i < process->count; i++) {
		const struct surveyed_task *task =
			find_by_anchors(alignment, process->threads[i], pid);

		if (task) {
			pid = task->pid;
			adopt(alignment, process->threads[i], pid, task->tid);
		}
	}
	for (size_t i = 0; pid && i < process->count; i++) {
		struct profile_thread *thread = process->threads[i];

		if (!thread->recorded)
			adopt(alignment, thread, pid, thread->tid == thread->pid ? pid : 0);
	}
	return pid;
}

static void match_process(struct alignment *alignment, const struct process *process)
{
	bool tied = false;
	struct candidate best = choose_by_ids(alignment, process, &tied);
	u32 pid = best.votes || best.nested ? 0 : match_by_anchors(alignment, process);

	for (size_t i = 0; !pid && best.score && i < process->count; i++)
		adopt(alignment, process->threads[i], best.pid,
		      tid_in(alignment->survey, &best, process->threads[i]));
	offer_seed(alignment, best.votes, best.seed);
	if (!pid && tied)
		complain("%s: several containers have a process %u, so it is matched to none",
			 alignment->profile->name, process->pid);
	else if ((pid ?: best.pid) != process->pid)
		complain("%s: its process %u is %u in the recording", alignment->profile->name,
			 process->pid, pid ?: best.pid);
}

static int by_ids(const void *one, const void *other)
{
	const struct profile_thread *a = *(void *const *)one, *b = *(void *const *)other;

	return ascending(thread_key(a->pid, a->tid), thread_key(b->pid, b->tid));
}

static void match_processes(struct alignment *alignment)
{
	const struct ordered_map *map = &alignment->profile->threads;
	struct profile_thread **threads __free(free) = xcalloc(map->count + 1, sizeof(void *));
	struct process process;

	for (size_t i = 0; i < map->count; i++)
		threads[i] = map->items[i].value;
	array_sort(threads, map->count, by_ids);
	for (size_t first = 0; first < map->count; first += process.count) {
		process = (struct process){ threads + first, 1, threads[first]->pid };
		while (first + process.count < map->count &&
		       process.threads[process.count]->pid == process.pid)
			process.count++;
		if (process.pid)
			match_process(alignment, &process);
	}
}

static void tell(const struct alignment *alignment, const struct clock_fit *fit)
{
	const char *name = alignment->profile->name;
	char moved[96] = "as the wall clock has it";
	bool shared = false;

	for (size_t i = 0; i < alignment->nr_pairs; i++)
		shared |= alignment->pairs[i].profiled->count &&
			  alignment->pairs[i].recorded->count;
	if (!fit->matched) {
		complain("%s is placed by the wall clock alone, to an unknown error: %s", name,
			 shared ? "no single offset clearly fits its ioctls and ranges" :
			 alignment->nr_pairs ? "it shares no ioctl or range with the recording" :
					       "none of its threads has an event in the recording");
		return;
	}
	if (fit->drift_ns)
		snprintf(moved, sizeof(moved), "moved by %+.1f us at first and %+.1f us at last",
			 (double)fit->offset_ns / 1e3,
			 (double)(fit->offset_ns + fit->drift_ns) / 1e3);
	else if (fit->offset_ns)
		snprintf(moved, sizeof(moved), "moved by %+.1f us", (double)fit->offset_ns / 1e3);
	complain("%s agrees with the recording's clock to within %.1f us, %s" MORE
		 "%llu of %llu ioctls and ranges were found in both", name,
		 (double)fit->error_ns / 1e3, moved, fit->matched, fit->compared);
}

int align_profile(struct gpu_profile *profile, const struct survey *survey, struct clock_fit *fit)
{
	struct alignment alignment = { .profile = profile, .survey = survey };
	int err;

	alignment.common.first_ns = MAX(survey->span.first_ns,
					profile_time(profile, profile->first_ns));
	alignment.common.last_ns =
		MIN(survey->span.last_ns, profile_time(profile, profile->last_ns));
	profile->recorded = survey->span;
	err = profile_visit_anchors(profile, add_anchor, &alignment);
	if (!err) {
		match_processes(&alignment);
		if (alignment.seed_votes)
			*fit = clock_follow(alignment.pairs, alignment.nr_pairs, alignment.seed,
					    &profile->correction);
		tell(&alignment, fit);
	}
	for (size_t i = 0; i < profile->threads.count; i++) {
		struct profile_thread *thread = profile->threads.items[i].value;

		free(thread->anchors.all);
		thread->anchors = (struct anchors){ 0 };
	}
	map_clear(&alignment.claimed, NULL);
	free(alignment.pairs);
	return err;
}
