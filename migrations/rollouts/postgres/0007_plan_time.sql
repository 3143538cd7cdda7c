-- Translated from ../sqlserver/0007_plan_time.sql by `make generate`. Do not edit.

CREATE INDEX "IX_RolloutStatuses_Planned" ON "RolloutStatuses" ("TenantId", "PlannedAt");
