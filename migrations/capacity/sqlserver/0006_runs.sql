-- The runs that have ended, as the runs service tells of them.
CREATE TABLE [dbo].[CapacityEndedRuns] (
    [TenantId] nvarchar(64) COLLATE Latin1_General_BIN2 NOT NULL,
    [RunId] uniqueidentifier NOT NULL,
    [State] nvarchar(32) NOT NULL,
    [Reason] nvarchar(1000) NULL,
    [EndedAt] datetimeoffset NOT NULL,
    [Unsettled] bit NOT NULL,
    CONSTRAINT [PK_CapacityEndedRuns] PRIMARY KEY ([TenantId], [RunId])
);
CREATE INDEX [IX_CapacityEndedRuns_Due] ON [dbo].[CapacityEndedRuns] ([Unsettled], [EndedAt]);

-- What a node costs, and what a lease's share of one did when it was granted.
ALTER TABLE [dbo].[CapacityNodeShapes] ADD [PricePerHourUsd] decimal(12,6) NULL;
ALTER TABLE [dbo].[CapacityLeaseTerms] ADD [PricePerHourUsd] decimal(15,9) NULL;
