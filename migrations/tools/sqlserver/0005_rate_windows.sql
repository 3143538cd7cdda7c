-- How many calls a busy rate limit's window holds, so that a request need not count them. A row that is missing is counted again.
CREATE TABLE [dbo].[ToolRateWindows] (
    [TenantId] nvarchar(64) COLLATE Latin1_General_BIN2 NOT NULL,
    [ToolKey] nvarchar(80) NOT NULL,
    [WindowKey] nvarchar(100) COLLATE Latin1_General_BIN2 NOT NULL,
    [Since] datetimeoffset NOT NULL,
    [Calls] int NOT NULL,
    CONSTRAINT [PK_ToolRateWindows] PRIMARY KEY ([TenantId], [ToolKey], [WindowKey])
);
