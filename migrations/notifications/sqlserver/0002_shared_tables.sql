-- Who did what, when and why.
CREATE TABLE [dbo].[NotificationsHistory] (
    [TenantId] nvarchar(64) COLLATE Latin1_General_BIN2 NOT NULL,
    [Subject] nvarchar(256) COLLATE Latin1_General_BIN2 NOT NULL,
    [EntryId] nvarchar(36) COLLATE Latin1_General_BIN2 NOT NULL,
    [At] datetimeoffset NOT NULL,
    [Actor] nvarchar(256) NOT NULL,
    [Action] nvarchar(64) NOT NULL,
    [FromState] nvarchar(32) NULL,
    [ToState] nvarchar(32) NULL,
    [Reason] nvarchar(1000) NULL,
    [Detail] nvarchar(1000) NULL,
    [RunId] uniqueidentifier NULL,
    [ProjectId] nvarchar(64) COLLATE Latin1_General_BIN2 NULL,
    [Position] bigint NULL,
    [Stamp] bigint NULL,
    CONSTRAINT [PK_NotificationsHistory] PRIMARY KEY ([TenantId], [Subject], [EntryId])
);
CREATE INDEX [IX_NotificationsHistory_Unnumbered] ON [dbo].[NotificationsHistory] ([TenantId], [Position]) WHERE [Position] = 0;
CREATE INDEX [IX_NotificationsHistory_Feed] ON [dbo].[NotificationsHistory] ([TenantId], [Position], [Stamp], [EntryId]) WHERE [Position] > 0;

-- What each idempotency key created.
CREATE TABLE [dbo].[NotificationsIdempotencyKeys] (
    [TenantId] nvarchar(64) COLLATE Latin1_General_BIN2 NOT NULL,
    [Command] nvarchar(64) NOT NULL,
    [IdempotencyKey] nvarchar(128) COLLATE Latin1_General_BIN2 NOT NULL,
    [RequestHash] nvarchar(64) NOT NULL,
    [Subject] nvarchar(256) COLLATE Latin1_General_BIN2 NOT NULL,
    CONSTRAINT [PK_NotificationsIdempotencyKeys] PRIMARY KEY ([TenantId], [Command], [IdempotencyKey])
);
CREATE INDEX [IX_NotificationsIdempotencyKeys_Subject] ON [dbo].[NotificationsIdempotencyKeys] ([TenantId], [Subject]);

-- A transaction updates one of these rows to take its turn.
CREATE TABLE [dbo].[NotificationsLocks] (
    [TenantId] nvarchar(64) COLLATE Latin1_General_BIN2 NOT NULL,
    [Name] nvarchar(64) NOT NULL,
    CONSTRAINT [PK_NotificationsLocks] PRIMARY KEY ([TenantId], [Name])
);

-- One row for each tenant that has a feed.
CREATE TABLE [dbo].[NotificationsFeeds] (
    [TenantId] nvarchar(64) COLLATE Latin1_General_BIN2 NOT NULL,
    [Position] bigint NOT NULL,
    [Floor] nvarchar(80) NULL,
    [ChangedAt] datetimeoffset NULL,
    CONSTRAINT [PK_NotificationsFeeds] PRIMARY KEY ([TenantId])
);

-- How far the service has followed the feeds of others.
CREATE TABLE [dbo].[NotificationsCursors] (
    [TenantId] nvarchar(64) COLLATE Latin1_General_BIN2 NOT NULL,
    [Source] nvarchar(64) NOT NULL,
    [Reached] nvarchar(200) NULL,
    [Recovering] nvarchar(1000) NULL,
    CONSTRAINT [PK_NotificationsCursors] PRIMARY KEY ([TenantId], [Source])
);

-- Which replica is doing a task of background work, and until when.
CREATE TABLE [dbo].[NotificationsJobs] (
    [TenantId] nvarchar(64) COLLATE Latin1_General_BIN2 NOT NULL,
    [Name] nvarchar(200) NOT NULL,
    [Holder] uniqueidentifier NOT NULL,
    [Until] datetimeoffset NOT NULL,
    CONSTRAINT [PK_NotificationsJobs] PRIMARY KEY ([TenantId], [Name])
);

-- The runs that have ended.
CREATE TABLE [dbo].[NotificationsEndedRuns] (
    [TenantId] nvarchar(64) COLLATE Latin1_General_BIN2 NOT NULL,
    [RunId] uniqueidentifier NOT NULL,
    [State] nvarchar(32) NOT NULL,
    [Reason] nvarchar(1000) NULL,
    [EndedAt] datetimeoffset NOT NULL,
    [Unsettled] bit NOT NULL,
    CONSTRAINT [PK_NotificationsEndedRuns] PRIMARY KEY ([TenantId], [RunId])
);
CREATE INDEX [IX_NotificationsEndedRuns_Due] ON [dbo].[NotificationsEndedRuns] ([Unsettled], [EndedAt]);
