-- Translated from ../sqlserver/0006_releases.sql by `make generate`. Do not edit.

CREATE TABLE "RolloutProductGates" (
    "TenantId" text NOT NULL,
    "ProductId" text NOT NULL,
    "GatesJson" text NOT NULL,
    CONSTRAINT "PK_RolloutProductGates" PRIMARY KEY ("TenantId", "ProductId")
);
CREATE TABLE "RolloutChanges" (
    "TenantId" text NOT NULL,
    "RolloutId" text COLLATE NOCASE NOT NULL,
    "Commit" text NOT NULL,
    "Position" int NOT NULL,
    "Listed" boolean NOT NULL,
    "ProposalId" text COLLATE NOCASE,
    "RunId" text COLLATE NOCASE,
    "ProjectId" text,
    CONSTRAINT "PK_RolloutChanges" PRIMARY KEY ("TenantId", "RolloutId", "Commit")
);
CREATE INDEX "IX_RolloutChanges_Commit" ON "RolloutChanges" ("TenantId", "Commit");
CREATE INDEX "IX_RolloutChanges_Proposal" ON "RolloutChanges" ("TenantId", "ProposalId");
CREATE INDEX "IX_RolloutChanges_Run" ON "RolloutChanges" ("TenantId", "RunId");
CREATE TABLE "RolloutMakers" (
    "TenantId" text NOT NULL,
    "RolloutId" text COLLATE NOCASE NOT NULL,
    "Maker" text NOT NULL,
    CONSTRAINT "PK_RolloutMakers" PRIMARY KEY ("TenantId", "RolloutId", "Maker")
);
CREATE INDEX "IX_RolloutMakers_Maker" ON "RolloutMakers" ("TenantId", "Maker", "RolloutId");
CREATE TABLE "RolloutDossiers" (
    "TenantId" text NOT NULL,
    "RolloutId" text COLLATE NOCASE NOT NULL,
    "Revision" int NOT NULL,
    "Attests" boolean NOT NULL,
    "DueAt" text,
    "GatesJson" text,
    "OverridesJson" text,
    CONSTRAINT "PK_RolloutDossiers" PRIMARY KEY ("TenantId", "RolloutId")
);
CREATE INDEX "IX_RolloutDossiers_Due" ON "RolloutDossiers" ((unixepoch(substr("DueAt",1,19)||ltrim(substr("DueAt",20),'.0123456789'))*10000000+CAST(round(CAST('0'||substr("DueAt",20) AS REAL)*10000000) AS INTEGER)), "TenantId");
CREATE TABLE "RolloutEvidences" (
    "TenantId" text NOT NULL,
    "RolloutId" text COLLATE NOCASE NOT NULL,
    "LineageJson" text,
    "EnvelopeJson" text,
    "SignedAt" text,
    CONSTRAINT "PK_RolloutEvidences" PRIMARY KEY ("TenantId", "RolloutId")
);
CREATE TABLE "RolloutEvidenceKeys" (
    "TenantId" text NOT NULL,
    "KeyId" text NOT NULL,
    "PublicKeyPem" text NOT NULL,
    "SealedKey" text NOT NULL,
    "CreatedAt" text NOT NULL,
    CONSTRAINT "PK_RolloutEvidenceKeys" PRIMARY KEY ("TenantId", "KeyId")
);
ALTER TABLE "RolloutStatuses" ADD "JudgeAt" text;
ALTER TABLE "RolloutStatuses" ADD "Unjudged" text;
CREATE INDEX "IX_RolloutStatuses_Judge" ON "RolloutStatuses" ((unixepoch(substr("JudgeAt",1,19)||ltrim(substr("JudgeAt",20),'.0123456789'))*10000000+CAST(round(CAST('0'||substr("JudgeAt",20) AS REAL)*10000000) AS INTEGER)), "TenantId");
INSERT INTO "RolloutDossiers" ("TenantId", "RolloutId", "Revision", "Attests", "DueAt")
SELECT "TenantId", "RolloutId", 0, '0', "StartedAt" FROM "Rollouts" WHERE "SourceRunId" IS NOT NULL;
CREATE INDEX "IX_RolloutStatuses_Undoes" ON "RolloutStatuses" ("TenantId", "UndoesRolloutId");
