-- Translated from ../sqlserver/0001_specified_tables.sql by `make generate`. Do not edit.

CREATE TABLE "ChangeProposals" (
    "ProposalId" uuid NOT NULL,
    "TenantId" varchar(64) COLLATE "C" NOT NULL,
    "ProjectId" varchar(64) COLLATE "C" NOT NULL,
    "RunId" uuid NOT NULL,
    "AttemptId" uuid NOT NULL,
    "AgentReleaseId" varchar(256) COLLATE "C" NOT NULL,
    "ChangeSetRef" varchar(512) COLLATE "C" NOT NULL,
    "System" integer NOT NULL,
    "Repository" varchar(256) COLLATE "C" NOT NULL,
    "Branch" varchar(256) COLLATE "C" NOT NULL,
    "PullRequestRef" varchar(256) COLLATE "C",
    "State" integer NOT NULL,
    "ReviewersJson" varchar(2000) COLLATE "C",
    "MergedCommit" varchar(64) COLLATE "C",
    "UpdatedAt" timestamptz NOT NULL,
    CONSTRAINT "PK_ChangeProposals" PRIMARY KEY ("ProposalId")
);
CREATE INDEX "IX_Proposals_Run" ON "ChangeProposals" ("RunId");
CREATE INDEX "IX_Proposals_Repo_State" ON "ChangeProposals" ("TenantId", "Repository", "State");
CREATE TABLE "ProposalCommits" (
    "ProposalId" uuid NOT NULL,
    "Commit" varchar(64) COLLATE "C" NOT NULL,
    "TenantId" varchar(64) COLLATE "C" NOT NULL,
    "AuthoredAt" timestamptz NOT NULL,
    "TrailerJson" varchar(512) COLLATE "C" NOT NULL,
    CONSTRAINT "PK_ProposalCommits" PRIMARY KEY ("ProposalId", "Commit")
);
ALTER TABLE "ProposalCommits" ADD CONSTRAINT "FK_ProposalCommits_ChangeProposals_ProposalId" FOREIGN KEY ("ProposalId") REFERENCES "ChangeProposals" ("ProposalId");
CREATE TABLE "PipelineRuns" (
    "PipelineRunId" uuid NOT NULL,
    "TenantId" varchar(64) COLLATE "C" NOT NULL,
    "ProjectId" varchar(64) COLLATE "C" NOT NULL,
    "System" integer NOT NULL,
    "ExternalRunRef" varchar(256) COLLATE "C" NOT NULL,
    "DefinitionRef" varchar(256) COLLATE "C" NOT NULL,
    "ProposalId" uuid,
    "Commit" varchar(64) COLLATE "C" NOT NULL,
    "State" integer NOT NULL,
    "StagesJson" text COLLATE "C" NOT NULL,
    "StartedAt" timestamptz NOT NULL,
    "CompletedAt" timestamptz,
    CONSTRAINT "PK_PipelineRuns" PRIMARY KEY ("PipelineRunId")
);
ALTER TABLE "PipelineRuns" ADD CONSTRAINT "FK_PipelineRuns_ChangeProposals_ProposalId" FOREIGN KEY ("ProposalId") REFERENCES "ChangeProposals" ("ProposalId");
CREATE UNIQUE INDEX "UX_PipelineRuns_External" ON "PipelineRuns" ("TenantId", "System", "ExternalRunRef");
CREATE INDEX "IX_PipelineRuns_Commit" ON "PipelineRuns" ("Commit");
CREATE TABLE "PipelineResults" (
    "PipelineRunId" uuid NOT NULL,
    "Kind" integer NOT NULL,
    "TenantId" varchar(64) COLLATE "C" NOT NULL,
    "Passed" boolean NOT NULL,
    "SummaryJson" varchar(2000) COLLATE "C" NOT NULL,
    "ArtifactRef" varchar(512) COLLATE "C",
    CONSTRAINT "PK_PipelineResults" PRIMARY KEY ("PipelineRunId", "Kind")
);
ALTER TABLE "PipelineResults" ADD CONSTRAINT "FK_PipelineResults_PipelineRuns_PipelineRunId" FOREIGN KEY ("PipelineRunId") REFERENCES "PipelineRuns" ("PipelineRunId");
