-- The history is also the feed. Position is 0 until an entry is numbered, and null in entries that are older than the feed.
ALTER TABLE [dbo].[RolloutsHistory] ADD [RunId] uniqueidentifier NULL;
ALTER TABLE [dbo].[RolloutsHistory] ADD [ProjectId] nvarchar(64) COLLATE Latin1_General_BIN2 NULL;
ALTER TABLE [dbo].[RolloutsHistory] ADD [Position] bigint NULL;
ALTER TABLE [dbo].[RolloutsHistory] ADD [Stamp] bigint NULL;
CREATE INDEX [IX_RolloutsHistory_Unnumbered] ON [dbo].[RolloutsHistory] ([TenantId], [Position]) WHERE [Position] = 0;
CREATE INDEX [IX_RolloutsHistory_Feed] ON [dbo].[RolloutsHistory] ([TenantId], [Position], [Stamp], [EntryId]) WHERE [Position] > 0;

-- One row for each tenant that has a feed.
CREATE TABLE [dbo].[RolloutsFeeds] (
    [TenantId] nvarchar(64) COLLATE Latin1_General_BIN2 NOT NULL,
    [Position] bigint NOT NULL,
    [Floor] nvarchar(80) NULL,
    [ChangedAt] datetimeoffset NULL,
    CONSTRAINT [PK_RolloutsFeeds] PRIMARY KEY ([TenantId])
);

-- How far the service has followed the feeds of others.
CREATE TABLE [dbo].[RolloutsCursors] (
    [TenantId] nvarchar(64) COLLATE Latin1_General_BIN2 NOT NULL,
    [Source] nvarchar(64) NOT NULL,
    [Reached] nvarchar(200) NULL,
    [Recovering] nvarchar(1000) NULL,
    CONSTRAINT [PK_RolloutsCursors] PRIMARY KEY ([TenantId], [Source])
);

-- Which replica is doing a task of background work, and until when.
CREATE TABLE [dbo].[RolloutsJobs] (
    [TenantId] nvarchar(64) COLLATE Latin1_General_BIN2 NOT NULL,
    [Name] nvarchar(200) NOT NULL,
    [Holder] uniqueidentifier NOT NULL,
    [Until] datetimeoffset NOT NULL,
    CONSTRAINT [PK_RolloutsJobs] PRIMARY KEY ([TenantId], [Name])
);

-- A floor tells a follower that the tenant has rows of which the feed says nothing.
INSERT INTO [dbo].[RolloutsFeeds] ([TenantId], [Position], [Floor])
SELECT [TenantId], 0, N'0' FROM (
    SELECT DISTINCT [TenantId] COLLATE Latin1_General_BIN2 AS [TenantId] FROM [dbo].[Rollouts]
) AS [Tenants];
