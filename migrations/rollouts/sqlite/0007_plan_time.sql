-- Translated from ../sqlserver/0007_plan_time.sql by `make generate`. Do not edit.

CREATE INDEX "IX_RolloutStatuses_Planned" ON "RolloutStatuses" ("TenantId", (unixepoch(substr("PlannedAt",1,19)||ltrim(substr("PlannedAt",20),'.0123456789'))*10000000+CAST(round(CAST('0'||substr("PlannedAt",20) AS REAL)*10000000) AS INTEGER)));
