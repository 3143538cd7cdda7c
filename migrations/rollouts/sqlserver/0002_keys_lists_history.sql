-- One index for each newest-first list.
CREATE INDEX [IX_Rollouts_Newest] ON [dbo].[Rollouts] ([TenantId], [StartedAt], [RolloutId]);
CREATE INDEX [IX_Rollouts_State_Newest] ON [dbo].[Rollouts] ([TenantId], [State], [StartedAt], [RolloutId]);
CREATE INDEX [IX_Rollouts_Run_Newest] ON [dbo].[Rollouts] ([TenantId], [SourceRunId], [StartedAt], [RolloutId]);
CREATE INDEX [IX_Rollouts_Product_Newest] ON [dbo].[Rollouts] ([TenantId], [ProductId], [StartedAt], [RolloutId]);
CREATE INDEX [IX_Rollouts_Release_Newest] ON [dbo].[Rollouts] ([TenantId], [TargetAssetReleaseId], [StartedAt], [RolloutId]);

-- Who did what, when and why.
CREATE TABLE [dbo].[RolloutsHistory] (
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
    CONSTRAINT [PK_RolloutsHistory] PRIMARY KEY ([TenantId], [Subject], [EntryId])
);

-- What each idempotency key created.
CREATE TABLE [dbo].[RolloutsIdempotencyKeys] (
    [TenantId] nvarchar(64) COLLATE Latin1_General_BIN2 NOT NULL,
    [Command] nvarchar(64) NOT NULL,
    [IdempotencyKey] nvarchar(128) COLLATE Latin1_General_BIN2 NOT NULL,
    [RequestHash] nvarchar(64) NOT NULL,
    [Subject] nvarchar(256) COLLATE Latin1_General_BIN2 NOT NULL,
    CONSTRAINT [PK_RolloutsIdempotencyKeys] PRIMARY KEY ([TenantId], [Command], [IdempotencyKey])
);
CREATE INDEX [IX_RolloutsIdempotencyKeys_Subject] ON [dbo].[RolloutsIdempotencyKeys] ([TenantId], [Subject]);

-- A transaction updates one of these rows to take its turn.
CREATE TABLE [dbo].[RolloutsLocks] (
    [TenantId] nvarchar(64) COLLATE Latin1_General_BIN2 NOT NULL,
    [Name] nvarchar(64) NOT NULL,
    CONSTRAINT [PK_RolloutsLocks] PRIMARY KEY ([TenantId], [Name])
);
