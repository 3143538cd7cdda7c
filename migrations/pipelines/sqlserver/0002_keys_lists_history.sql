-- One index for each newest-first list.
CREATE INDEX [IX_Proposals_Newest] ON [dbo].[ChangeProposals] ([TenantId], [UpdatedAt], [ProposalId]);
CREATE INDEX [IX_Proposals_State_Newest] ON [dbo].[ChangeProposals] ([TenantId], [State], [UpdatedAt], [ProposalId]);
CREATE INDEX [IX_Proposals_Run_Newest] ON [dbo].[ChangeProposals] ([TenantId], [RunId], [UpdatedAt], [ProposalId]);
CREATE INDEX [IX_Proposals_Attempt_Newest] ON [dbo].[ChangeProposals] ([TenantId], [AttemptId], [UpdatedAt], [ProposalId]);
CREATE INDEX [IX_Proposals_Project_Newest] ON [dbo].[ChangeProposals] ([TenantId], [ProjectId], [UpdatedAt], [ProposalId]);
CREATE INDEX [IX_Proposals_Release_Newest] ON [dbo].[ChangeProposals] ([TenantId], [AgentReleaseId], [UpdatedAt], [ProposalId]);
CREATE INDEX [IX_Proposals_Repository_Newest] ON [dbo].[ChangeProposals] ([TenantId], [Repository], [UpdatedAt], [ProposalId]);
CREATE INDEX [IX_ProposalCommits_Proposal_Newest] ON [dbo].[ProposalCommits] ([TenantId], [ProposalId], [AuthoredAt], [Commit]);
CREATE INDEX [IX_PipelineRuns_Newest] ON [dbo].[PipelineRuns] ([TenantId], [StartedAt], [PipelineRunId]);
CREATE INDEX [IX_PipelineRuns_State_Newest] ON [dbo].[PipelineRuns] ([TenantId], [State], [StartedAt], [PipelineRunId]);
CREATE INDEX [IX_PipelineRuns_Project_Newest] ON [dbo].[PipelineRuns] ([TenantId], [ProjectId], [StartedAt], [PipelineRunId]);
CREATE INDEX [IX_PipelineRuns_Proposal_Newest] ON [dbo].[PipelineRuns] ([ProposalId], [TenantId], [StartedAt], [PipelineRunId]);

-- Who did what, when and why.
CREATE TABLE [dbo].[PipelinesHistory] (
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
    CONSTRAINT [PK_PipelinesHistory] PRIMARY KEY ([TenantId], [Subject], [EntryId])
);

-- What each idempotency key created.
CREATE TABLE [dbo].[PipelinesIdempotencyKeys] (
    [TenantId] nvarchar(64) COLLATE Latin1_General_BIN2 NOT NULL,
    [Command] nvarchar(64) NOT NULL,
    [IdempotencyKey] nvarchar(128) COLLATE Latin1_General_BIN2 NOT NULL,
    [RequestHash] nvarchar(64) NOT NULL,
    [Subject] nvarchar(256) COLLATE Latin1_General_BIN2 NOT NULL,
    CONSTRAINT [PK_PipelinesIdempotencyKeys] PRIMARY KEY ([TenantId], [Command], [IdempotencyKey])
);
CREATE INDEX [IX_PipelinesIdempotencyKeys_Subject] ON [dbo].[PipelinesIdempotencyKeys] ([TenantId], [Subject]);

-- A transaction updates one of these rows to take its turn.
CREATE TABLE [dbo].[PipelinesLocks] (
    [TenantId] nvarchar(64) COLLATE Latin1_General_BIN2 NOT NULL,
    [Name] nvarchar(64) NOT NULL,
    CONSTRAINT [PK_PipelinesLocks] PRIMARY KEY ([TenantId], [Name])
);
