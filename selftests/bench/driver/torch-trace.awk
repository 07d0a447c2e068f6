# SPDX-License-Identifier: GPL-2.0
# Writes a trace as PyTorch's profiler would, of @steps steps with 1,000 launches each. As there,
# the events are not in the order of time, and the base of their times comes last.

function event(category, name, pid, tid, ns, duration_ns, args) {
	printf "{\"ph\": \"X\", \"cat\": \"%s\", \"name\": \"%s\", \"pid\": %d, \"tid\": %d, " \
	       "\"ts\": %.3f, \"dur\": %.3f, \"args\": {%s}},\n", category, name, pid, tid,
	       ns / 1000, duration_ns / 1000, args
}

function flow(phase, pid, tid, ns, id) {
	printf "{\"ph\": \"%s\", \"id\": %d, \"pid\": %d, \"tid\": %d, \"ts\": %.3f, " \
	       "\"cat\": \"ac2g\", \"name\": \"ac2g\"},\n", phase, id, pid, tid, ns / 1000
}

BEGIN {
	print "{\"schemaVersion\": 1, \"traceEvents\": ["
	for (i = 0; i < steps * 1000; i++) {
		if (i % 1000 == 0)
			event("user_annotation", "ProfilerStep#" i / 1000, 40, 40, i * 20000, 19999000)
		event("cpu_op", "aten::mul", 40, 40, i * 20000 + 100, 9001, "\"External id\": " i)
	}
	for (i = 0; i < steps * 1000; i++) {
		ns = i * 20000
		stream = 7 + i % 2
		event("kernel", "void at::native::vectorized_elementwise_kernel<" i % 200 \
		      ", at::native::MulFunctor<float> >(int, at::detail::Array<char*, 2>)", 0, stream,
		      ns + 7000, 3001 + i % 11 * 1000,
		      "\"device\": 0, \"context\": 1, \"stream\": " stream ", \"correlation\": " i + 1 \
		      ", \"registers per thread\": 26, \"grid\": [708, 1, 1], \"block\": [128, 1, 1]")
		flow("f", 0, stream, ns + 7000, i + 1)
		event("cuda_runtime", "cudaLaunchKernel", 40, 40, ns + 1000, 5003,
		      "\"cbid\": 211, \"correlation\": " i + 1)
		flow("s", 40, 40, ns + 1000, i + 1)
	}
	print "{\"ph\": \"M\", \"name\": \"thread_name\", \"pid\": 40, \"tid\": 40, " \
	      "\"args\": {\"name\": \"thread 40 (python)\"}}"
	print "], \"baseTimeNanoseconds\": 1700000000000000000}"
}
