-- SPDX-License-Identifier: GPL-2.0
-- Writes an export as Nsight Systems would, of @steps steps with 1,000 launches each.
PRAGMA journal_mode = OFF;
CREATE TEMP VIEW launches AS
	SELECT value AS i, value * 20000 AS ns, (1 << 48) + (40 << 24) AS pid
	FROM generate_series(0, 1000 * (SELECT value FROM sqlite_parameters) - 1);

CREATE TABLE TARGET_INFO_SESSION_START_TIME AS SELECT 1700000000000000000 AS utcEpochNs;

CREATE TABLE StringIds (id INTEGER NOT NULL PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO StringIds VALUES (200, 'vectorized_elementwise_kernel'), (201, 'cudaLaunchKernel_v7000');
INSERT INTO StringIds SELECT value, 'void at::native::vectorized_elementwise_kernel<' || value ||
	', at::native::MulFunctor<float> >(int, at::detail::Array<char*, 2>)'
	FROM generate_series(0, 199);

CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL AS
	SELECT ns + 7000 AS start, ns + 10001 + i % 11 * 1000 AS end, 0 AS deviceId, 1 AS contextId,
	       7 + i % 2 AS streamId, i + 1 AS correlationId, pid AS globalPid,
	       i % 200 AS demangledName, 200 AS shortName
	FROM launches;

CREATE TABLE CUPTI_ACTIVITY_KIND_RUNTIME AS
	SELECT ns + 1000 AS start, ns + 6003 AS end, 0 AS eventClass, pid + 40 AS globalTid,
	       i + 1 AS correlationId, 201 AS nameId, 0 AS returnValue
	FROM launches;

-- PyTorch gives each operation a range with a name of its own.
CREATE TABLE NVTX_EVENTS AS
	SELECT ns + 100 AS start, ns + 9101 AS end, 59 AS eventType, NULL AS rangeId,
	       'aten::mul, op_id = ' || i AS text, pid + 40 AS globalTid, NULL AS endGlobalTid,
	       NULL AS textId, 0 AS domainId
	FROM launches
	UNION ALL
	SELECT ns, ns + 19999000, 59, NULL, 'step', pid + 40, NULL, NULL, 0
	FROM launches WHERE i % 1000 = 0;
