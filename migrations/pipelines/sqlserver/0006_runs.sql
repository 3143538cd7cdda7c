-- The runs that have ended, as the runs service tells of them.
CREATE TABLE [dbo].[PipelinesEndedRuns] (
    [TenantId] nvarchar(64) COLLATE Latin1_General_BIN2 NOT NULL,
    [RunId] uniqueidentifier NOT NULL,
    [State] nvarchar(32) NOT NULL,
    [Reason] nvarchar(1000) NULL,
    [EndedAt] datetimeoffset NOT NULL,
    [Unsettled] bit NOT NULL,
    CONSTRAINT [PK_PipelinesEndedRuns] PRIMARY KEY ([TenantId], [RunId])
);
CREATE INDEX [IX_PipelinesEndedRuns_Due] ON [dbo].[PipelinesEndedRuns] ([Unsettled], [EndedAt]);
