-- A filter on time finds a lease that was never granted by when it was requested.
CREATE INDEX [IX_CapacityLeaseTerms_Requested] ON [dbo].[CapacityLeaseTerms] ([TenantId], [RequestedAt]);
