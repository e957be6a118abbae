-- name: identity
SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema) AS objects
FROM pragma_application_id, pragma_user_version;

-- name: data_version
PRAGMA data_version;

-- name: definitions
SELECT sql FROM sqlite_schema
WHERE type <> 'index' AND name NOT LIKE 'sqlite\_%' ESCAPE '\'
ORDER BY name;
