-- One run's rows as another application would write them, in SQL that suits every dialect.
-- globex has rows with the same run id, which acme must never see.

-- capacity
INSERT INTO "WorkerPools" VALUES
  ('default', 'acme', 1, 'tenant', 'us-east', 'standard-8', 1, 10, 4, 0.2500, 1),
  ('sandboxes', 'acme', 2, 'isolated', 'eu-west', 'standard-4', 0, 5, 2, 0, 2),
  ('theirs', 'globex', 1, 'tenant', 'ap-south', 'standard-8', 1, 10, 4, 0, 1);
INSERT INTO "Quotas" VALUES ('00000000-0000-4000-8000-0000000000b0', 'acme', 'checkout', 1, -1, -1, -1, 600, 'Plan');
INSERT INTO "CapacityLeases" VALUES
  ('00000000-0000-4000-8000-0000000000b1', 'acme', 'checkout', '00000000-0000-4000-8000-0000000000a1', '00000000-0000-4000-8000-0000000000a2', 'Run', 'worker-1', 'default', 2.50, 8, 3, '2026-01-05T14:45:00+05:45', '2026-01-05T10:00:00Z', '2026-01-05T09:30:00Z'),
  ('00000000-0000-4000-8000-0000000000b2', 'acme', 'checkout', '00000000-0000-4000-8000-0000000000a1', '00000000-0000-4000-8000-0000000000a2', 'Run', 'worker-2', 'default', 1, 4, 4, '2026-01-05T09:10:00Z', '2026-01-05T09:20:00Z', '2026-01-05T09:20:00Z'),
  ('00000000-0000-4000-8000-0000000000b3', 'acme', 'checkout', '00000000-0000-4000-8000-0000000000a1', NULL, 'Sandbox', 'worker-3', 'sandboxes', 64, 512, 5, NULL, NULL, '2026-01-05T09:15:00Z'),
  ('00000000-0000-4000-8000-0000000000b4', 'acme', 'checkout', '00000000-0000-4000-8000-0000000000a3', NULL, 'Run', 'worker-4', 'default', 1, 1, 99, NULL, NULL, NULL),
  ('00000000-0000-4000-8000-0000000000b5', 'globex', 'checkout', '00000000-0000-4000-8000-0000000000a1', '00000000-0000-4000-8000-0000000000a2', 'Run', 'worker-5', 'theirs', 7, 7, 3, '2026-01-05T09:00:00Z', NULL, '2026-01-05T09:01:00Z');

-- compute
INSERT INTO "ComputePools" ("PoolId", "TenantId", "Kind", "State", "Region", "SecurityBoundary", "GpuType", "GpuCount", "VramGb", "CpuCores", "RamGb", "PricePerHourUsd", "ColdStartSeconds", "EndpointRef") VALUES
  ('default', 'acme', 1, 1, 'us-east', 2, 'H100', 1, 80, 16, 128, 6.98, 40, 'https://gpu.example');
INSERT INTO "PoolModelCache" VALUES ('default', 'coder-32b', 'acme', '2026-01-05T09:01:00Z', '2026-01-05T09:01:00Z', 68);
INSERT INTO "PlacementDecisions" VALUES
  ('00000000-0000-4000-8000-0000000000c1', 'acme', 'chat', '00000000-0000-4000-8000-0000000000a1', '{}', '[]', 'default', 2, '2026-01-05T09:01:00Z'),
  ('00000000-0000-4000-8000-0000000000c2', 'acme', 'chat', '00000000-0000-4000-8000-0000000000a1', 'not JSON', '', 'purged', 1, '2026-01-05T09:02:00Z'),
  ('00000000-0000-4000-8000-0000000000c3', 'globex', 'chat', '00000000-0000-4000-8000-0000000000a1', '{}', '[]', 'default', 1, '2026-01-05T09:03:00Z');

-- tools
INSERT INTO "ToolDescriptors" VALUES
  ('repo/delete_branch', '1.0', 'acme', 'tools@1', 3, 'schemas/delete', 'Destructive', 3, '{}', '[]', 30, '{}', '{}', '{}', 3, 'repo', '1', '1');
INSERT INTO "ToolInvocations" VALUES
  ('00000000-0000-4000-8000-0000000000d1', 'acme', 'checkout', NULL, '00000000-0000-4000-8000-0000000000a1', '00000000-0000-4000-8000-0000000000a2', 9007199254740993, 'Agent', 'repo/delete_branch', '1.0', 'hash', 'key-1', 'Read', 'Destructive', NULL, '00000000-0000-4000-8000-0000000000d0', 4, '00000000-0000-4000-8000-0000000000d4', NULL, NULL, NULL, NULL, NULL, '2026-01-05T09:05:00Z', '2026-01-05T09:06:00Z'),
  ('00000000-0000-4000-8000-0000000000d2', 'acme', 'checkout', NULL, '00000000-0000-4000-8000-0000000000a1', '00000000-0000-4000-8000-0000000000a2', NULL, 'Agent', 'gone', '1.0', 'hash', 'key-2', 'Write', 'IdempotentWrite', NULL, NULL, 5, '00000000-0000-4000-8000-0000000000d5', NULL, NULL, NULL, NULL, 'Timeout', '2026-01-05T09:07:00Z', '2026-01-05T09:08:00Z'),
  ('00000000-0000-4000-8000-0000000000d3', 'globex', 'checkout', NULL, '00000000-0000-4000-8000-0000000000a1', '00000000-0000-4000-8000-0000000000a2', NULL, 'Agent', 'repo/delete_branch', '1.0', 'hash', 'key-1', 'Read', 'Read', NULL, NULL, 4, NULL, NULL, NULL, NULL, NULL, NULL, '2026-01-05T09:09:00Z', NULL);
INSERT INTO "SandboxLeases" VALUES
  ('00000000-0000-4000-8000-0000000000d4', '00000000-0000-4000-8000-0000000000d1', 'acme', 3, 'sandboxes', NULL, '{}', '2026-01-05T09:20:00Z', '2026-01-05T09:05:00Z', '2026-01-05T09:06:00Z'),
  ('00000000-0000-4000-8000-0000000000d5', '00000000-0000-4000-8000-0000000000d2', 'acme', 3, 'theirs', NULL, '{}', '2026-01-05T09:20:00Z', '2026-01-05T09:07:00Z', '2026-01-05T09:08:00Z');

-- pipelines
INSERT INTO "ChangeProposals" VALUES
  ('00000000-0000-4000-8000-0000000000e1', 'acme', 'checkout', '00000000-0000-4000-8000-0000000000a1', '00000000-0000-4000-8000-0000000000a2', 'agent@2', 'changes/1', 2, 'acme/checkout', 'fix-retry', '12', 5, NULL, 'c3', '2026-01-05T11:00:00Z'),
  ('00000000-0000-4000-8000-0000000000e2', 'globex', 'checkout', '00000000-0000-4000-8000-0000000000a1', '00000000-0000-4000-8000-0000000000a2', 'agent@2', 'changes/1', 2, 'globex/checkout', 'fix-retry', NULL, 2, NULL, NULL, '2026-01-05T11:00:00Z');
INSERT INTO "ProposalCommits" VALUES
  ('00000000-0000-4000-8000-0000000000e1', 'c1', 'acme', '2026-01-05T09:20:00Z', '{}'),
  ('00000000-0000-4000-8000-0000000000e1', 'c2', 'acme', '2026-01-05T09:25:00Z', 'Run-Id: 1');
INSERT INTO "PipelineRuns" VALUES
  ('00000000-0000-4000-8000-0000000000e3', 'acme', 'checkout', 2, 'run-1', 'ci.yml', '00000000-0000-4000-8000-0000000000e1', 'c1', 4, '[]', '2026-01-05T09:21:00Z', '2026-01-05T09:23:00Z'),
  ('00000000-0000-4000-8000-0000000000e4', 'acme', 'checkout', 2, 'run-2', 'ci.yml', '00000000-0000-4000-8000-0000000000e1', 'c2', 3, '[]', '2026-01-05T09:26:00Z', '2026-01-05T09:28:00Z');
INSERT INTO "PipelineResults" VALUES
  ('00000000-0000-4000-8000-0000000000e3', 2, 'acme', '0', '{}', NULL),
  ('00000000-0000-4000-8000-0000000000e3', 1, 'acme', '1', '{}', NULL);

-- rollouts
INSERT INTO "Rollouts" VALUES
  ('00000000-0000-4000-8000-0000000000f1', 'acme', 'checkout-api', 2, NULL, 'agent@2', '00000000-0000-4000-8000-0000000000a1', '[]', '[]', NULL, 5, 1, 'release-bot', '2026-01-05T12:00:00Z', NULL);
INSERT INTO "RolloutWaves" VALUES
  ('00000000-0000-4000-8000-0000000000f1', 1, 'acme', '["b"]', '[]', 10, 5, '2026-01-05T12:20:00Z', NULL),
  ('00000000-0000-4000-8000-0000000000f1', 0, 'acme', '["a"]', '[]', 10, 4, '2026-01-05T12:00:00Z', '2026-01-05T12:20:00Z');
