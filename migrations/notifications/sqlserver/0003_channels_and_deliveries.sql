-- SealedTarget holds the URL and the keys, encrypted. DueAt is when the channel next has something to send.
CREATE TABLE [dbo].[NotificationChannels] (
    [TenantId] nvarchar(64) COLLATE Latin1_General_BIN2 NOT NULL,
    [ChannelId] uniqueidentifier NOT NULL,
    [Name] nvarchar(128) COLLATE Latin1_General_BIN2 NOT NULL,
    [Kind] int NOT NULL,
    [SelectionJson] nvarchar(max) NOT NULL,
    [SealedTarget] nvarchar(max) NOT NULL,
    [Paused] bit NOT NULL,
    [CreatedAt] datetimeoffset NOT NULL,
    [ListensSince] datetimeoffset NOT NULL,
    [Failures] int NOT NULL,
    [FailingSince] datetimeoffset NULL,
    [LastError] nvarchar(1000) NULL,
    [NotBefore] datetimeoffset NULL,
    [PacedUntil] datetimeoffset NULL,
    [DueAt] datetimeoffset NULL,
    CONSTRAINT [PK_NotificationChannels] PRIMARY KEY ([TenantId], [ChannelId])
);
CREATE UNIQUE INDEX [UX_NotificationChannels_Name] ON [dbo].[NotificationChannels] ([TenantId], [Name]);
CREATE INDEX [IX_NotificationChannels_Due] ON [dbo].[NotificationChannels] ([DueAt], [TenantId]);

-- One event for one channel. DueAt is set for as long as it is pending.
CREATE TABLE [dbo].[NotificationDeliveries] (
    [TenantId] nvarchar(64) COLLATE Latin1_General_BIN2 NOT NULL,
    [DeliveryId] uniqueidentifier NOT NULL,
    [ChannelId] uniqueidentifier NOT NULL,
    [Topic] int NULL,
    [SubjectId] uniqueidentifier NOT NULL,
    [Resolves] bit NOT NULL,
    [MessageJson] nvarchar(max) NOT NULL,
    [State] int NOT NULL,
    [CreatedAt] datetimeoffset NOT NULL,
    [QueuedAt] datetimeoffset NOT NULL,
    [DueAt] datetimeoffset NULL,
    [Attempts] int NOT NULL,
    [LastAttemptAt] datetimeoffset NULL,
    [Answer] nvarchar(1000) NULL,
    [DigestSize] int NULL,
    CONSTRAINT [PK_NotificationDeliveries] PRIMARY KEY ([TenantId], [DeliveryId])
);
CREATE INDEX [IX_NotificationDeliveries_Newest] ON [dbo].[NotificationDeliveries] ([TenantId], [ChannelId], [CreatedAt], [DeliveryId]);
CREATE INDEX [IX_NotificationDeliveries_Due] ON [dbo].[NotificationDeliveries] ([TenantId], [ChannelId], [DueAt], [DeliveryId]);
CREATE INDEX [IX_NotificationDeliveries_Subject] ON [dbo].[NotificationDeliveries] ([TenantId], [SubjectId]);

-- The leases that will have waited for too long at DueAt, unless they are granted.
CREATE TABLE [dbo].[NotificationWaits] (
    [TenantId] nvarchar(64) COLLATE Latin1_General_BIN2 NOT NULL,
    [LeaseId] uniqueidentifier NOT NULL,
    [DueAt] datetimeoffset NOT NULL,
    CONSTRAINT [PK_NotificationWaits] PRIMARY KEY ([TenantId], [LeaseId])
);
CREATE INDEX [IX_NotificationWaits_Due] ON [dbo].[NotificationWaits] ([DueAt], [TenantId]);
CREATE INDEX [IX_NotificationWaits_TenantDue] ON [dbo].[NotificationWaits] ([TenantId], [DueAt], [LeaseId]);
