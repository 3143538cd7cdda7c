-- The ids that a person would paste, and the poll for rollouts that have just finished.
CREATE INDEX [IX_Rollouts_Target_Newest] ON [dbo].[Rollouts] ([TenantId], [TargetReleaseId], [StartedAt], [RolloutId]);
CREATE INDEX [IX_Rollouts_Approval_Newest] ON [dbo].[Rollouts] ([TenantId], [ApprovalId], [StartedAt], [RolloutId]);
CREATE INDEX [IX_Rollouts_Kind_Newest] ON [dbo].[Rollouts] ([TenantId], [Kind], [StartedAt], [RolloutId]);
CREATE INDEX [IX_Rollouts_Product_State_Newest] ON [dbo].[Rollouts] ([TenantId], [ProductId], [State], [StartedAt], [RolloutId]);
CREATE INDEX [IX_Rollouts_Completed] ON [dbo].[Rollouts] ([TenantId], [CompletedAt]);
-- For the gauge of unfinished rollouts, which spans tenants.
CREATE INDEX [IX_Rollouts_State] ON [dbo].[Rollouts] ([State], [TenantId]);

-- What the engine knows of a rollout. DueAt and ReadAt are set only while the clock matters to it.
CREATE TABLE [dbo].[RolloutStatuses] (
    [TenantId] nvarchar(64) COLLATE Latin1_General_BIN2 NOT NULL,
    [RolloutId] uniqueidentifier NOT NULL,
    [Number] bigint NOT NULL,
    [LastSequence] int NOT NULL,
    [PlannedAt] datetimeoffset NULL,
    [ApprovedBy] nvarchar(256) NULL,
    [ApprovedAt] datetimeoffset NULL,
    [PreviousReleaseId] uniqueidentifier NULL,
    [PreviousAssetReleaseId] nvarchar(256) NULL,
    [UndoesRolloutId] uniqueidentifier NULL,
    [ProgressDeadlineSeconds] int NOT NULL,
    [GuardIntervalSeconds] int NOT NULL,
    [PausedAt] datetimeoffset NULL,
    [DeadlineAt] datetimeoffset NULL,
    [HaltJson] nvarchar(max) NULL,
    [BakeReadingsJson] nvarchar(max) NULL,
    [DueAt] datetimeoffset NULL,
    [ReadAt] datetimeoffset NULL,
    CONSTRAINT [PK_RolloutStatuses] PRIMARY KEY ([TenantId], [RolloutId])
);
CREATE UNIQUE INDEX [UX_RolloutStatuses_Number] ON [dbo].[RolloutStatuses] ([TenantId], [Number]);
CREATE INDEX [IX_RolloutStatuses_Due] ON [dbo].[RolloutStatuses] ([DueAt]);
CREATE INDEX [IX_RolloutStatuses_Read] ON [dbo].[RolloutStatuses] ([ReadAt]);

-- What the engine knows of a wave. ExtraBakeSeconds adds to the wave's BakeMinutes.
CREATE TABLE [dbo].[RolloutWaveStatuses] (
    [TenantId] nvarchar(64) COLLATE Latin1_General_BIN2 NOT NULL,
    [RolloutId] uniqueidentifier NOT NULL,
    [WaveIndex] int NOT NULL,
    [ExtraBakeSeconds] int NOT NULL,
    [BakeStartedAt] datetimeoffset NULL,
    [BakeEndsAt] datetimeoffset NULL,
    [Healthy] int NOT NULL,
    [Unhealthy] int NOT NULL,
    [Reverted] int NOT NULL,
    CONSTRAINT [PK_RolloutWaveStatuses] PRIMARY KEY ([TenantId], [RolloutId], [WaveIndex])
);

-- The last report of each instance that has had one.
CREATE TABLE [dbo].[RolloutInstances] (
    [TenantId] nvarchar(64) COLLATE Latin1_General_BIN2 NOT NULL,
    [RolloutId] uniqueidentifier NOT NULL,
    [InstanceId] nvarchar(256) COLLATE Latin1_General_BIN2 NOT NULL,
    [WaveIndex] int NOT NULL,
    [Status] int NOT NULL,
    [PromotionId] nvarchar(256) NULL,
    [Message] nvarchar(1000) NULL,
    [ReportedBy] nvarchar(256) NULL,
    [ReportedAt] datetimeoffset NULL,
    CONSTRAINT [PK_RolloutInstances] PRIMARY KEY ([TenantId], [RolloutId], [InstanceId])
);

-- Sequence runs 1, 2, 3… in each rollout, and is given under the rollout's row lock.
CREATE TABLE [dbo].[RolloutEvents] (
    [TenantId] nvarchar(64) COLLATE Latin1_General_BIN2 NOT NULL,
    [RolloutId] uniqueidentifier NOT NULL,
    [Sequence] int NOT NULL,
    [At] datetimeoffset NOT NULL,
    [Kind] int NOT NULL,
    [State] int NOT NULL,
    [WaveIndex] int NULL,
    [InstanceId] nvarchar(256) NULL,
    [GuardName] nvarchar(128) NULL,
    [Actor] nvarchar(256) NOT NULL,
    [Message] nvarchar(1000) NOT NULL,
    CONSTRAINT [PK_RolloutEvents] PRIMARY KEY ([TenantId], [RolloutId], [Sequence])
);

-- Sequence is that of the reading's event.
CREATE TABLE [dbo].[RolloutGuardReadings] (
    [TenantId] nvarchar(64) COLLATE Latin1_General_BIN2 NOT NULL,
    [RolloutId] uniqueidentifier NOT NULL,
    [GuardName] nvarchar(128) COLLATE Latin1_General_BIN2 NOT NULL,
    [Sequence] int NOT NULL,
    [WaveIndex] int NOT NULL,
    [At] datetimeoffset NOT NULL,
    [ObservedAt] datetimeoffset NULL,
    [Value] float NULL,
    [Verdict] int NOT NULL,
    [Detail] nvarchar(1000) NULL,
    CONSTRAINT [PK_RolloutGuardReadings] PRIMARY KEY ([TenantId], [RolloutId], [GuardName], [Sequence])
);

-- A retired product's rollouts are kept for seven years from RetiredAt.
CREATE TABLE [dbo].[RolloutProductRetirements] (
    [TenantId] nvarchar(64) COLLATE Latin1_General_BIN2 NOT NULL,
    [ProductId] nvarchar(128) NOT NULL,
    [RetiredAt] datetimeoffset NOT NULL,
    [RetiredBy] nvarchar(256) NOT NULL,
    CONSTRAINT [PK_RolloutProductRetirements] PRIMARY KEY ([TenantId], [ProductId])
);
