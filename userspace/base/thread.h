/* SPDX-License-Identifier: GPL-2.0 */
/* Starts a thread that blocks all signals, so that the main thread gets them. */
#ifndef BASE_THREAD_H
#define BASE_THREAD_H

#include <pthread.h>

int thread_start(pthread_t *thread, void *(*run)(void *data), void *data);

#endif /* BASE_THREAD_H */
