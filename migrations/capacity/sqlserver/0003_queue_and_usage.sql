CREATE INDEX [IX_Leases_Holder_Newest] ON [dbo].[CapacityLeases] ([TenantId], [HolderId], [GrantedAt], [LeaseId]);
CREATE INDEX [IX_Leases_Holder_State_Newest] ON [dbo].[CapacityLeases] ([TenantId], [HolderId], [State], [GrantedAt], [LeaseId]);
CREATE INDEX [IX_Leases_Released] ON [dbo].[CapacityLeases] ([ReleasedAt]);

-- What one node of a pool holds.
CREATE TABLE [dbo].[CapacityNodeShapes] (
    [TenantId] nvarchar(64) COLLATE Latin1_General_BIN2 NOT NULL,
    [PoolId] nvarchar(64) COLLATE Latin1_General_BIN2 NOT NULL,
    [Cpu] decimal(6,2) NOT NULL,
    [MemoryGb] decimal(6,2) NOT NULL,
    CONSTRAINT [PK_CapacityNodeShapes] PRIMARY KEY ([TenantId], [PoolId])
);

-- What a lease's own row has no column for.
CREATE TABLE [dbo].[CapacityLeaseTerms] (
    [TenantId] nvarchar(64) COLLATE Latin1_General_BIN2 NOT NULL,
    [LeaseId] uniqueidentifier NOT NULL,
    [RequestedAt] datetimeoffset NOT NULL,
    [RequestedBy] nvarchar(256) NOT NULL,
    [FencingToken] bigint NULL,
    CONSTRAINT [PK_CapacityLeaseTerms] PRIMARY KEY ([TenantId], [LeaseId])
);

-- One row a tenant. Every command locks it, so a tenant's decisions are made one at a time.
CREATE TABLE [dbo].[CapacityCounters] (
    [TenantId] nvarchar(64) COLLATE Latin1_General_BIN2 NOT NULL,
    [LastTicket] bigint NOT NULL,
    [LastLaneId] bigint NOT NULL,
    [LastFencingToken] bigint NOT NULL,
    [ReviewAt] datetimeoffset NULL,
    CONSTRAINT [PK_CapacityCounters] PRIMARY KEY ([TenantId])
);

-- The queue: a row for each lease while it waits.
CREATE TABLE [dbo].[CapacityWaits] (
    [TenantId] nvarchar(64) COLLATE Latin1_General_BIN2 NOT NULL,
    [Ticket] bigint NOT NULL,
    [LeaseId] uniqueidentifier NOT NULL,
    [LaneId] bigint NOT NULL,
    [SharesLane] bit NOT NULL,
    [PoolId] nvarchar(64) COLLATE Latin1_General_BIN2 NOT NULL,
    [ProjectId] nvarchar(64) COLLATE Latin1_General_BIN2 NOT NULL,
    [RunId] uniqueidentifier NULL,
    [AttemptId] uniqueidentifier NULL,
    [Sandbox] bit NOT NULL,
    [Cpu] decimal(6,2) NOT NULL,
    [MemoryGb] decimal(6,2) NOT NULL,
    [TtlSeconds] int NOT NULL,
    [Since] datetimeoffset NOT NULL,
    [Deadline] datetimeoffset NOT NULL,
    [Overtaken] int NOT NULL,
    CONSTRAINT [PK_CapacityWaits] PRIMARY KEY ([TenantId], [Ticket])
);
CREATE UNIQUE INDEX [UX_CapacityWaits_Lease] ON [dbo].[CapacityWaits] ([TenantId], [LeaseId]);
CREATE INDEX [IX_CapacityWaits_Lane] ON [dbo].[CapacityWaits] ([TenantId], [LaneId], [Ticket], [Cpu], [MemoryGb], [TtlSeconds]);
CREATE INDEX [IX_CapacityWaits_Pool] ON [dbo].[CapacityWaits] ([TenantId], [PoolId], [Ticket]);
CREATE INDEX [IX_CapacityWaits_Project] ON [dbo].[CapacityWaits] ([TenantId], [ProjectId], [Ticket]);
CREATE INDEX [IX_CapacityWaits_Run] ON [dbo].[CapacityWaits] ([TenantId], [RunId], [SharesLane]);
CREATE INDEX [IX_CapacityWaits_Attempt] ON [dbo].[CapacityWaits] ([TenantId], [AttemptId], [SharesLane]);
CREATE INDEX [IX_CapacityWaits_Deadline] ON [dbo].[CapacityWaits] ([TenantId], [Deadline]);

-- Groups of waits to which the same limits apply. Admission reads these instead of the queue.
CREATE TABLE [dbo].[CapacityLanes] (
    [TenantId] nvarchar(64) COLLATE Latin1_General_BIN2 NOT NULL,
    [LaneId] bigint NOT NULL,
    [PoolId] nvarchar(64) COLLATE Latin1_General_BIN2 NOT NULL,
    [ProjectId] nvarchar(64) COLLATE Latin1_General_BIN2 NOT NULL,
    [RunId] uniqueidentifier NULL,
    [AttemptId] uniqueidentifier NULL,
    [Sandbox] bit NOT NULL,
    [Cpu] decimal(6,2) NOT NULL,
    [MemoryGb] decimal(6,2) NOT NULL,
    [TtlSeconds] int NOT NULL,
    [Length] int NOT NULL,
    CONSTRAINT [PK_CapacityLanes] PRIMARY KEY ([TenantId], [LaneId])
);

-- What a project's finished leases used on each UTC day.
CREATE TABLE [dbo].[CapacityDays] (
    [TenantId] nvarchar(64) COLLATE Latin1_General_BIN2 NOT NULL,
    [Day] int NOT NULL,
    [ProjectId] nvarchar(64) COLLATE Latin1_General_BIN2 NOT NULL,
    [Leases] int NOT NULL,
    [Millis] bigint NOT NULL,
    [CentiCpuMillis] bigint NOT NULL,
    CONSTRAINT [PK_CapacityDays] PRIMARY KEY ([TenantId], [Day], [ProjectId])
);
