-- Translated from ../sqlserver/0007_priority.sql by `make generate`. Do not edit.

ALTER TABLE "CapacityWaits" ADD "Priority" int NOT NULL DEFAULT 0;
ALTER TABLE "CapacityWaits" ADD "Preemptible" boolean NOT NULL DEFAULT false;
ALTER TABLE "CapacityLanes" ADD "Priority" int NOT NULL DEFAULT 0;
ALTER TABLE "CapacityLanes" ADD "Preemptible" boolean NOT NULL DEFAULT false;
ALTER TABLE "CapacityLeaseTerms" ADD "Priority" int NOT NULL DEFAULT 0;
ALTER TABLE "CapacityLeaseTerms" ADD "Preemptible" boolean NOT NULL DEFAULT false;
ALTER TABLE "CapacityLeaseTerms" ADD "Yields" boolean NOT NULL DEFAULT false;
ALTER TABLE "CapacityLeaseTerms" ADD "Borrowed" boolean NOT NULL DEFAULT false;
ALTER TABLE "CapacityLeaseTerms" ADD "PreemptAt" text;
ALTER TABLE "CapacityLeaseTerms" ADD "PreemptedBy" text COLLATE NOCASE;
CREATE INDEX "IX_CapacityLeaseTerms_Yielding" ON "CapacityLeaseTerms" ("TenantId", "Yields", "Priority");
CREATE INDEX "IX_CapacityLeaseTerms_Victims" ON "CapacityLeaseTerms" ("TenantId", "PreemptedBy") WHERE "PreemptedBy" IS NOT NULL;
ALTER TABLE "CapacityCounters" ADD "ContestJson" text;
