/* SPDX-License-Identifier: GPL-2.0 */
/* Writes GPU profiles and recordings into a scratch directory, and runs the readers on them. */
#ifndef TESTS_GPU_FILES_H
#define TESTS_GPU_FILES_H

#include "tests/blocks.h"
#include "tests/test.h"

/* The wall clock at the start of these files, and the monotonic clock of a recording then. */
#define WALL_NS		1767225600000000001
#define MONOTONIC_NS	5000000000

#define TEXT_OF(number)		#number
#define NUMBER_TEXT(number)	TEXT_OF(number)

/* The tables of an export that most tests want. Process 7 has the threads 7 and 8. */
#define NSYS_TABLES \
	"CREATE TABLE StringIds(id INTEGER PRIMARY KEY, value);" \
	"CREATE TABLE TARGET_INFO_SESSION_START_TIME(utcEpochNs);" \
	"INSERT INTO TARGET_INFO_SESSION_START_TIME VALUES(" NUMBER_TEXT(WALL_NS) ");" \
	"CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL(start, end, deviceId, streamId, correlationId," \
	" globalPid, demangledName);" \
	"CREATE TABLE CUPTI_ACTIVITY_KIND_RUNTIME(start, end, globalTid, correlationId, nameId);" \
	"CREATE TABLE NVTX_EVENTS(start, end, eventType, text, textId, globalTid);" \
	"CREATE TABLE OSRT_API(start, end, globalTid, nameId);" \
	"INSERT INTO StringIds VALUES(1, 'gemm'), (2, 'cudaLaunchKernel_v7000'), (3, 'ioctl')," \
	" (4, 'relu'), (5, 'poll');"

/* The functions of a recording, as offsets for block_call(). */
enum { FUNC_IOCTL = 0x00, FUNC_FAULT = 0x10 };

/* What the last verb printed, and its messages. */
extern const char *printed, *said;

/* For a group of tests: these make and enter the directory, and remove it. */
int gpu_files_set_up(void **state);
int gpu_files_tear_down(void **state);

void write_text_file(const char *path, const char *text);

/* In the JSON of these two, ' stands for ", and a newline after a comma is dropped. */
void write_torch(const char *path, const char *events);
void assert_printed(const char *json);

void write_nsys(const char *path, const char *sql);

/*
 * Writes a recording of one @block, begun at MONOTONIC_NS, that lasts 10 ms. @ids end with NULL,
 * and one that is a single number is the count of those that were lost.
 */
void write_recording(const char *path, union block *block, const char *const *ids);

/* Runs a verb, whose words are divided by blanks, and checks its exit status. */
void run_verb(const char *words, int status);

/* Returns how often the last verb printed this JSON. */
int times_printed(const char *json);

#endif /* TESTS_GPU_FILES_H */
