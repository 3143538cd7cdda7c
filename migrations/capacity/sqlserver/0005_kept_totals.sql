-- What the tenant's held leases add up to, so that a command need not read them. Null has them counted again.
ALTER TABLE [dbo].[CapacityCounters] ADD [TotalsJson] nvarchar(max) NULL;

-- The specified index of expiries holds SQLite's times as text, by which they cannot be compared.
-- sqlite only: CREATE INDEX "IX_Leases_Due" ON "CapacityLeases" ("State", "TenantId", (unixepoch(substr("ExpiresAt",1,19)||ltrim(substr("ExpiresAt",20),'.0123456789'))*10000000+CAST(round(CAST('0'||substr("ExpiresAt",20) AS REAL)*10000000) AS INTEGER)));
