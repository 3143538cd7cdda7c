-- A wait's priority is also a part of its ticket, so the queue's indexes stay as they are.
ALTER TABLE [dbo].[CapacityWaits] ADD [Priority] int NOT NULL DEFAULT (0);
ALTER TABLE [dbo].[CapacityWaits] ADD [Preemptible] bit NOT NULL DEFAULT (0);
ALTER TABLE [dbo].[CapacityLanes] ADD [Priority] int NOT NULL DEFAULT (0);
ALTER TABLE [dbo].[CapacityLanes] ADD [Preemptible] bit NOT NULL DEFAULT (0);
ALTER TABLE [dbo].[CapacityLeaseTerms] ADD [Priority] int NOT NULL DEFAULT (0);
ALTER TABLE [dbo].[CapacityLeaseTerms] ADD [Preemptible] bit NOT NULL DEFAULT (0);

-- Yields is set while a preemptible lease is held.
ALTER TABLE [dbo].[CapacityLeaseTerms] ADD [Yields] bit NOT NULL DEFAULT (0);
ALTER TABLE [dbo].[CapacityLeaseTerms] ADD [Borrowed] bit NOT NULL DEFAULT (0);
ALTER TABLE [dbo].[CapacityLeaseTerms] ADD [PreemptAt] datetimeoffset NULL;
ALTER TABLE [dbo].[CapacityLeaseTerms] ADD [PreemptedBy] uniqueidentifier NULL;
CREATE INDEX [IX_CapacityLeaseTerms_Yielding] ON [dbo].[CapacityLeaseTerms] ([TenantId], [Yields], [Priority]);
CREATE INDEX [IX_CapacityLeaseTerms_Victims] ON [dbo].[CapacityLeaseTerms] ([TenantId], [PreemptedBy]) WHERE [PreemptedBy] IS NOT NULL;

-- What the quotas say of priority and borrowing, and who is preempting. Every command reads this row anyway.
ALTER TABLE [dbo].[CapacityCounters] ADD [ContestJson] nvarchar(max) NULL;
