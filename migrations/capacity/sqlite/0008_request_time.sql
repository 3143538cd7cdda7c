-- Translated from ../sqlserver/0008_request_time.sql by `make generate`. Do not edit.

CREATE INDEX "IX_CapacityLeaseTerms_Requested" ON "CapacityLeaseTerms" ("TenantId", (unixepoch(substr("RequestedAt",1,19)||ltrim(substr("RequestedAt",20),'.0123456789'))*10000000+CAST(round(CAST('0'||substr("RequestedAt",20) AS REAL)*10000000) AS INTEGER)));
