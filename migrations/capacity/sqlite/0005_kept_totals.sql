-- Translated from ../sqlserver/0005_kept_totals.sql by `make generate`. Do not edit.

ALTER TABLE "CapacityCounters" ADD "TotalsJson" text;
CREATE INDEX "IX_Leases_Due" ON "CapacityLeases" ("State", "TenantId", (unixepoch(substr("ExpiresAt",1,19)||ltrim(substr("ExpiresAt",20),'.0123456789'))*10000000+CAST(round(CAST('0'||substr("ExpiresAt",20) AS REAL)*10000000) AS INTEGER)));
