-- Translated from ../sqlserver/0005_rate_windows.sql by `make generate`. Do not edit.

CREATE TABLE "ToolRateWindows" (
    "TenantId" text NOT NULL,
    "ToolKey" text NOT NULL,
    "WindowKey" text NOT NULL,
    "Since" text NOT NULL,
    "Calls" int NOT NULL,
    CONSTRAINT "PK_ToolRateWindows" PRIMARY KEY ("TenantId", "ToolKey", "WindowKey")
);
