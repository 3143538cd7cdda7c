-- Translated from ../sqlserver/0008_request_time.sql by `make generate`. Do not edit.

CREATE INDEX "IX_CapacityLeaseTerms_Requested" ON "CapacityLeaseTerms" ("TenantId", "RequestedAt");
