// SPDX-License-Identifier: GPL-2.0
/*
 * Gives jobs to the DRM scheduler, as a GPU's driver does. QEMU emulates no GPU whose driver uses
 * it. A thread stands for the hardware, and signals each job's fence. A write of N to the parameter
 * "run" pushes N jobs at once, and waits for them.
 */
#include <drm/gpu_scheduler.h>
#include <linux/delay.h>
#include <linux/kthread.h>
#include <linux/module.h>

#define JOBS_MAX	8

struct gpu_job {
	struct drm_sched_job base;
	int number;
};

static DEFINE_SPINLOCK(fence_lock);
static struct drm_gpu_scheduler scheduler;
static struct drm_sched_entity entity;
static struct task_struct *hardware;
static struct dma_fence *running;	/* the scheduler has one credit, so there is one at most */
static u64 context, seqno;

static const char *fence_name(struct dma_fence *fence)
{
	return KBUILD_MODNAME;
}

static const struct dma_fence_ops fence_ops = {
	.get_driver_name = fence_name,
	.get_timeline_name = fence_name,
};

static int run_hardware(void *unused)
{
	while (!kthread_should_stop()) {
		struct dma_fence *fence = xchg(&running, NULL);

		msleep(20);
		if (fence)
			dma_fence_signal(fence);
		dma_fence_put(fence);
	}
	return 0;
}

static struct dma_fence *gpu_run_job(struct drm_sched_job *job)
{
	struct dma_fence *fence = kzalloc(sizeof(*fence), GFP_KERNEL);

	if (!fence)
		return ERR_PTR(-ENOMEM);
	dma_fence_init(fence, &fence_ops, &fence_lock, context, ++seqno);
	xchg(&running, dma_fence_get(fence));
	return fence;
}

static void gpu_free_job(struct drm_sched_job *job)
{
	drm_sched_job_cleanup(job);
	kfree(container_of(job, struct gpu_job, base));
}

static const struct drm_sched_backend_ops scheduler_ops = {
	.run_job = gpu_run_job,
	.free_job = gpu_free_job,
};

/* Returns the fence of the finished job, or NULL. */
static __attribute__((__noipa__)) struct dma_fence *gpu_submit(int number)
{
	struct gpu_job *job = kzalloc(sizeof(*job), GFP_KERNEL);
	struct dma_fence *finished;

	if (!job || drm_sched_job_init(&job->base, &entity, 1, NULL, 0)) {
		kfree(job);
		return NULL;
	}
	job->number = number;
	drm_sched_job_arm(&job->base);
	finished = dma_fence_get(&job->base.s_fence->finished);
	drm_sched_entity_push_job(&job->base);
	return finished;
}

static int set_run(const char *text, const struct kernel_param *parameter)
{
	struct dma_fence *fences[JOBS_MAX];
	unsigned int count, i;

	if (!hardware || kstrtouint(text, 0, &count) || count > JOBS_MAX)
		return -EINVAL;
	for (i = 0; i < count; i++)
		fences[i] = gpu_submit(i + 1);
	for (i = 0; i < count; i++) {
		if (fences[i])
			dma_fence_wait(fences[i], false);
		dma_fence_put(fences[i]);
	}
	return 0;
}

static const struct kernel_param_ops run_ops = { .set = set_run };
module_param_cb(run, &run_ops, NULL, 0200);

static int __init gpu_jobs_init(void)
{
	const struct drm_sched_init_args arguments = {
		.ops = &scheduler_ops, .num_rqs = DRM_SCHED_PRIORITY_COUNT, .credit_limit = 1,
		.timeout = MAX_SCHEDULE_TIMEOUT, .name = KBUILD_MODNAME,
	};
	struct drm_gpu_scheduler *list = &scheduler;
	struct task_struct *thread;
	int err = drm_sched_init(&scheduler, &arguments);

	if (err)
		return err;
	context = dma_fence_context_alloc(1);
	err = drm_sched_entity_init(&entity, DRM_SCHED_PRIORITY_NORMAL, &list, 1, NULL);
	thread = err ? ERR_PTR(err) : kthread_run(run_hardware, NULL, "gpu");
	if (IS_ERR(thread)) {
		drm_sched_fini(&scheduler);
		return PTR_ERR(thread);
	}
	hardware = thread;
	return 0;
}

static void __exit gpu_jobs_exit(void)
{
	drm_sched_entity_destroy(&entity);
	kthread_stop(hardware);
	drm_sched_fini(&scheduler);
}

module_init(gpu_jobs_init);
module_exit(gpu_jobs_exit);
MODULE_DESCRIPTION("Jobs for the DRM scheduler, for kftrace's selftests");
MODULE_LICENSE("GPL");
