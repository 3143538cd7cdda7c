EXEC sp_getapplock @Resource = 'rungraph migrations', @LockMode = 'Exclusive', @LockOwner = 'Transaction', @LockTimeout = -1;

SELECT APPLOCK_MODE('public', 'rungraph migrations', 'Transaction');

SELECT "name" FROM "sys"."tables" WHERE "schema_id" = SCHEMA_ID('dbo');

CREATE TABLE "dbo"."RungraphMigrations" ("Service" nvarchar(64) NOT NULL, "Version" int NOT NULL, CONSTRAINT "PK_RungraphMigrations" PRIMARY KEY ("Service", "Version"));

SELECT "Service", "Version" FROM "dbo"."RungraphMigrations";

INSERT INTO "dbo"."RungraphMigrations" ("Service", "Version") VALUES ('compute', 1);

SELECT "TABLE_NAME", "COLUMN_NAME", CASE
			WHEN "DATA_TYPE" = 'timestamp' THEN 'rowversion'
			WHEN "CHARACTER_MAXIMUM_LENGTH" = -1 THEN CONCAT("DATA_TYPE", '(max)')
			WHEN "DATA_TYPE" LIKE '%char' THEN CONCAT("DATA_TYPE", '(', "CHARACTER_MAXIMUM_LENGTH", ')')
			WHEN "DATA_TYPE" IN ('decimal', 'numeric') THEN CONCAT("DATA_TYPE", '(', "NUMERIC_PRECISION", ',', "NUMERIC_SCALE", ')')
			ELSE "DATA_TYPE" END, CASE WHEN "IS_NULLABLE" = 'YES' THEN 1 ELSE 0 END,
				CASE WHEN "COLUMN_DEFAULT" IS NOT NULL OR "DATA_TYPE" = 'timestamp' OR EXISTS (SELECT 1 FROM "sys"."columns" AS "c"
					WHERE "c"."object_id" = OBJECT_ID(CONCAT('dbo.', QUOTENAME("TABLE_NAME"))) AND "c"."name" = "COLUMN_NAME"
					AND ("c"."is_identity" = 1 OR "c"."is_computed" = 1)) THEN 1 ELSE 0 END
			FROM "INFORMATION_SCHEMA"."COLUMNS" WHERE "TABLE_SCHEMA" = 'dbo' ORDER BY "TABLE_NAME", "ORDINAL_POSITION";

SELECT "t"."name", "i"."name", "c"."name" FROM "sys"."tables" AS "t"
			JOIN "sys"."indexes" AS "i" ON "i"."object_id" = "t"."object_id"
			JOIN "sys"."index_columns" AS "k" ON "k"."object_id" = "i"."object_id" AND "k"."index_id" = "i"."index_id"
			JOIN "sys"."columns" AS "c" ON "c"."object_id" = "k"."object_id" AND "c"."column_id" = "k"."column_id"
			WHERE "t"."schema_id" = SCHEMA_ID('dbo') AND "k"."key_ordinal" > 0 AND "i"."is_disabled" = 0
			ORDER BY "t"."name", "i"."name", "k"."key_ordinal";

SELECT OBJECT_NAME("parent_object_id"), 'p', "name", CAST('' AS nvarchar(128)) FROM "sys"."key_constraints" WHERE "type" = 'PK' AND "schema_id" = SCHEMA_ID('dbo')
		UNION ALL SELECT OBJECT_NAME("parent_object_id"), 'f', "name", OBJECT_NAME("referenced_object_id") FROM "sys"."foreign_keys" WHERE "schema_id" = SCHEMA_ID('dbo')
		UNION ALL SELECT "t"."name", 'u', "i"."name", CAST('' AS nvarchar(128)) FROM "sys"."tables" AS "t" JOIN "sys"."indexes" AS "i" ON "i"."object_id" = "t"."object_id"
			WHERE "i"."is_unique" = 1 AND "t"."schema_id" = SCHEMA_ID('dbo');

CREATE TABLE "dbo"."RungraphCodes" ("Service" nvarchar(64) NOT NULL, "Enum" nvarchar(64) NOT NULL, "Code" nvarchar(64) NOT NULL, "Member" nvarchar(64) NOT NULL, "Written" int NOT NULL);
