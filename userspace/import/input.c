// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/message.h"
#include "file/chunk.h"
#include "file/reader.h"
#include "file/types.h"
#include "import/align.h"
#include "import/input.h"

enum format {
	RECORDING, NSYS_EXPORT, TORCH_TRACE, UNREADABLE, NSYS_REPORT, UTF16, XZ, ZSTD, BZIP2, ZIP,
};

static const struct {
	const char *start;
	enum format format;
} signatures[] = {
	{ FILE_MAGIC, RECORDING }, { "SQLite format 3", NSYS_EXPORT }, { "\x1f\x8b", TORCH_TRACE },
	{ "\xef\xbb\xbf", TORCH_TRACE }, { "NVIDIA Tegra Profiler Report", NSYS_REPORT },
	{ "\xff\xfe", UTF16 }, { "\xfe\xff", UTF16 }, { "\3757zXZ", XZ },
	{ "\x28\xb5\x2f\xfd", ZSTD }, { "BZh", BZIP2 }, { "PK\3\4", ZIP },
};

/* The imported profiles, which all the sources of one input share. */
struct shared {
	struct imports imports;		/* first, so that a source's pointer can be cast */
	struct gpu_profile **profiles;
	struct survey survey;
	unsigned int users;
	/* Those of the source to which the profiles are added. */
	void (*release)(struct source *source);
	struct source *(*reopen)(struct source *source);
};

static const char *real_path(const char *path)
{
	return strcmp(path, "-") ? path : "/dev/stdin";
}

/*
 * Whatever is not known counts as a recording, since the reader of those says what is wrong. But a
 * missing or damaged file that is named like a profile must fail as one, and not be passed over.
 */
static enum format format_of(const char *path)
{
	bool is_export = glob_match("*.sqlite", path);
	bool is_trace = glob_match("*.json", path) || glob_match("*.json.gz", path);
	char head[256] = "";
	struct stat status;
	int fd;

	if (!stat(real_path(path), &status) && !S_ISREG(status.st_mode))
		return RECORDING;
	fd = open(real_path(path), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	if (fd < 0)
		return is_export || is_trace ? UNREADABLE : RECORDING;
	if (pread(fd, head, sizeof(head) - 1, 0) < 0)
		*head = 0;
	close(fd);
	for (size_t i = 0; i < ARRAY_SIZE(signatures); i++) {
		if (!strncmp(head, signatures[i].start, strlen(signatures[i].start)))
			return signatures[i].format;
	}
	if (head[strspn(head, " \t\r\n")] == '{' || is_trace)
		return TORCH_TRACE;
	if (glob_match("*.nsys-rep", path) || glob_match("*.qdrep", path))
		return NSYS_REPORT;
	return is_export ? NSYS_EXPORT : RECORDING;
}

bool input_is_profile(const char *path)
{
	return format_of(path) != RECORDING;
}

const char *input_main_path(const struct strings *paths)
{
	size_t i = paths->count - 1;

	while (i && input_is_profile(paths->all[i]))
		i--;
	return paths->all[i];
}

static int stem_size(const char *path)
{
	return (int)((strrchr(basename(path), '.') ?: path + strlen(path)) - path);
}

static int ask_for_export(const struct gpu_profile *profile, const char *path)
{
	char *output __free(free) = xasprintf("%.*s.sqlite", stem_size(path), path);
	char *from __free(free) = shell_word(path);
	char *to __free(free) = shell_word(output);

	return complain("%s is a report in Nsight Systems' own format, which only nsys can read" MORE
			"run: nsys export --type sqlite -o %s %s" MORE "and then give: -i %s",
			profile->name, to, from, to);
}

static int import(struct gpu_profile *profile, const char *path)
{
	static const char *const unpackers[] = {
		[XZ] = "unxz", [ZSTD] = "unzstd", [BZIP2] = "bunzip2", [ZIP] = "unzip",
	};
	enum format format = format_of(path);

	if (format == UNREADABLE)
		return complain("cannot read %s: %s", profile->name, strerror(errno));
	if (format == NSYS_REPORT)
		return ask_for_export(profile, path);
	if (format == UTF16)
		return complain("%s is text in UTF-16; save a trace as UTF-8", profile->name);
	if (format >= XZ)
		return complain("%s is compressed; unpack it with %s", profile->name,
				unpackers[format]);
	if ((format == NSYS_EXPORT ? nsys_import : torch_import)(profile, real_path(path)))
		return -1;
	return profile_finish(profile);
}

static int add_profile(struct shared *shared, const char *path)
{
	struct imports *imports = &shared->imports;
	struct gpu_profile *profile;

	for (size_t i = 0; i < imports->count; i++) {
		if (same_file(path, imports->profiles[i].path))
			return complain("%s is given twice", shown(path));
	}
	profile = profile_new(path);
	if (!profile)
		return -1;
	profile->index = (unsigned int)imports->count;
	shared->profiles = grow(shared->profiles, imports->count, sizeof(void *));
	shared->profiles[imports->count] = profile;
	array_add(imports->profiles, imports->count, (struct imported_profile){ .path = path });
	return import(profile, path);
}

static void put_shared(struct shared *shared)
{
	if (--shared->users)
		return;
	array_free(shared->profiles, shared->imports.count, profile_free);
	survey_free(&shared->survey);
	free(shared->imports.profiles);
	free(shared);
}

static void release(struct source *source)
{
	struct shared *shared = (struct shared *)source->imports;

	shared->release(source);
	put_shared(shared);
}

static struct source *reopen(struct source *source);

static struct source *join(struct shared *shared, struct source *source)
{
	if (!source)
		return NULL;
	shared->users++;
	shared->release = source->release;
	shared->reopen = source->reopen;
	source->release = release;
	source->reopen = reopen;
	source->imports = &shared->imports;
	for (size_t i = 0; i < shared->imports.count; i++)
		profile_join(shared->profiles[i], source);
	return source;
}

static struct source *reopen(struct source *source)
{
	struct shared *shared = (struct shared *)source->imports;

	return join(shared, shared->reopen(source));
}

static void release_empty(struct source *source)
{
	free(source);
}

/* Makes a source with no events, for profiles without a recording. It keeps the clock of @like. */
static struct source *open_empty(struct source *like)
{
	struct source *source = xcalloc(1, sizeof(*source));

	source->release = release_empty;
	source->reopen = open_empty;
	source->symbols = symbols_new();
	source->signatures = types_new();
	source->results.complete = true;
	if (like)
		source->info = like->info;
	return source;
}

static s64 wall_start(const struct gpu_profile *profile)
{
	return profile->wall_ns + profile->first_ns;
}

struct date {
	char text[sizeof("2000-01-01 00:00:00.000") + 16];
};

static struct date date_of(u64 wall_ns)
{
	time_t seconds = (time_t)(wall_ns / NS_PER_SECOND);
	struct date date;
	struct tm tm;
	size_t size = strftime(date.text, sizeof(date.text), "%F %T", gmtime_r(&seconds, &tm));

	snprintf(date.text + size, sizeof(date.text) - size, ".%03llu",
		 wall_ns % NS_PER_SECOND / 1000000);
	return date;
}

/* Refuses @profile unless it overlaps @span, which is that of the file or files called @other. */
static int check_overlap(const struct gpu_profile *profile, const struct source *source,
			 struct time_span span, const char *other)
{
	u64 offset_ns = (u64)source->info.wall_offset_ns;
	s64 first_ns = (s64)((u64)wall_start(profile) - offset_ns);
	u64 length_ns = (u64)(profile->last_ns - profile->first_ns);

	if (wall_start(profile) < WALL_CLOCK_MIN)
		return complain("%s does not say when it was made, so it cannot go beside another file"
				MORE "read it alone", profile->name);
	if (first_ns >= 0 && first_ns < PROFILE_TIME_LIMIT / 2 && (u64)first_ns <= span.last_ns &&
	    (u64)first_ns + length_ns >= span.first_ns)
		return 0;
	return complain("%s and %s do not overlap in time" MORE
			"the first is from %s to %s UTC," MORE "the second from %s to %s" MORE
			"make both during one run, on one machine", profile->name, shown(other),
			date_of((u64)wall_start(profile)).text,
			date_of((u64)wall_start(profile) + length_ns).text,
			date_of(span.first_ns + offset_ns).text,
			date_of(span.last_ns + offset_ns).text);
}

static struct time_span span_of(const struct gpu_profile *profile)
{
	return (struct time_span){
		profile_time(profile, profile->first_ns), profile_time(profile, profile->last_ns)
	};
}

static struct time_span united(struct time_span a, struct time_span b)
{
	return (struct time_span){ MIN(a.first_ns, b.first_ns), MAX(a.last_ns, b.last_ns) };
}

/* Whatever is wrong with the recording is said when @source itself is read. */
static int survey_recording(struct shared *shared, struct source *source, struct time_span wanted)
{
	struct source *again;

	messages_mute(true);
	again = source->reopen(source);
	if (again) {
		survey_read(&shared->survey, again, wanted);
		source_close(again);
	}
	messages_mute(false);
	if (shared->survey.ids_lost)
		complain("%s lacks up to %llu ids in containers, so some threads may not match",
			 shown(shared->imports.recording), shared->survey.ids_lost);
	shared->imports.recorded = shared->survey.span;
	return again ? 0 : complain("cannot read %s twice", shown(shared->imports.recording));
}

/* Profiles from different containers or machines may use one id for different processes. */
static void warn_of_shared_ids(const struct gpu_profile *one, const struct gpu_profile *other)
{
	if (span_of(one).last_ns < span_of(other).first_ns ||
	    span_of(other).last_ns < span_of(one).first_ns)
		return;
	for (size_t i = 0; i < one->threads.count; i++) {
		const struct profile_thread *thread = one->threads.items[i].value;
		const struct profile_thread *twin =
			map_get(&other->threads.by_key, one->threads.items[i].key);

		if (thread->pid && twin && twin->host_pid == thread->host_pid) {
			complain("%s and %s both have a process %u, which is taken for the same" MORE
				 "if it is not, read them one at a time", one->name, other->name,
				 thread->pid);
			return;
		}
	}
}

/* Puts the profiles on the clock of @source. Without a recording, the first starts at 0. */
static int place(struct shared *shared, struct source *source)
{
	struct imports *imports = &shared->imports;
	struct time_span all = { FOR_EVER, 0 };
	size_t first = 0;

	for (size_t i = 1; i < imports->count; i++) {
		if (wall_start(shared->profiles[i]) < wall_start(shared->profiles[first]))
			first = i;
	}
	if (!imports->recording)
		source->info.wall_offset_ns = wall_start(shared->profiles[first]);
	imports->has_wall_clock = wall_start(shared->profiles[first]) >= WALL_CLOCK_MIN;
	for (size_t i = 0; i < imports->count; i++) {
		struct gpu_profile *profile = shared->profiles[i];

		profile->shift_ns = (s64)((u64)profile->wall_ns - (u64)source->info.wall_offset_ns);
		all = united(all, span_of(profile));
	}
	if (imports->recording && survey_recording(shared, source, all))
		return -1;
	imports->whole = imports->recording ? imports->recorded : span_of(shared->profiles[first]);
	all = imports->whole;
	for (size_t i = 0; (imports->recording || imports->count > 1) && i < imports->count; i++) {
		if (check_overlap(shared->profiles[i], source, all,
				  imports->recording ?: imports->profiles[first].path))
			return -1;
	}
	for (size_t i = 0; i < imports->count; i++) {
		struct gpu_profile *profile = shared->profiles[i];

		if (imports->recording &&
		    align_profile(profile, &shared->survey, &imports->profiles[i].fit))
			return -1;
		imports->profiles[i].span = span_of(profile);
		imports->profiles[i].may_be_longer = !profile->states_span;
		imports->whole = united(imports->whole, span_of(profile));
		for (size_t j = 0; j < i; j++)
			warn_of_shared_ids(shared->profiles[j], profile);
	}
	return 0;
}

static struct source *open_with_profiles(struct shared *shared, const struct strings *paths)
{
	const char *recording = shared->imports.recording;
	struct source *source = recording ? reader_open(recording) : open_empty(NULL);
	int err = 0;

	if (!source)
		return NULL;
	for (size_t i = 0; !err && i < paths->count; i++)
		err = input_is_profile(paths->all[i]) ? add_profile(shared, paths->all[i]) : 0;
	if (!err && !shared->imports.count)
		return source;
	if (!err && !place(shared, source))
		return join(shared, source);
	source_close(source);
	return NULL;
}

struct source *input_open(const struct strings *paths)
{
	const char *path = input_main_path(paths);
	struct shared *shared = xcalloc(1, sizeof(*shared));
	struct source *source;

	shared->users = 1;
	shared->imports.recording = input_is_profile(path) ? NULL : path;
	for (size_t i = 0; i < paths->count; i++) {
		const char *other = paths->all[i];

		if (strcmp(other, path) && !input_is_profile(other))
			complain("%s is not read: it is no GPU profile, and only the last recording counts",
				 shown(other));
	}
	source = open_with_profiles(shared, paths);
	put_shared(shared);
	return source;
}
