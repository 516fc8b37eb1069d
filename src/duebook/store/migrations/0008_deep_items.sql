-- A checklist item nested too deeply for Python to decode breaks every read that meets it. Each
-- value over 100 levels deep becomes its own JSON text, in the item and in the history alike.
CREATE TEMPORARY TABLE deep_items AS SELECT fields, fields AS flat FROM (
    SELECT fields FROM items
    -- "fields" is the last key of an item in the history.
    UNION SELECT substr(side, start + 9, length(side) - start - 9) FROM (
        SELECT side, /*sqlite: instr */ /*postgres: strpos */ (side, '"fields":') AS start FROM (
            SELECT "old" AS side FROM changes WHERE kind = 'items'
            UNION SELECT "new" FROM changes WHERE kind = 'items'
        ) AS sides
    ) AS located WHERE start > 0
) AS every_item
WHERE length(fields) - length(replace(replace(fields, '[', ''), '{', '')) > 100;

/*sqlite:
UPDATE deep_items SET flat = (
    SELECT json_group_object(key, CASE WHEN type IN ('array', 'object') AND EXISTS (
        WITH RECURSIVE nested (value, depth) AS (
            SELECT top.value, 1
            UNION ALL SELECT part.value, depth + 1 FROM nested, json_each(nested.value) AS part
            WHERE part.type IN ('array', 'object') AND depth <= 100
        ) SELECT 1 FROM nested WHERE depth > 100
    ) THEN top.value || '' ELSE json(fields -> top.fullkey) END)
    FROM json_each(fields) AS top
) WHERE json_valid(fields);
*/
/*postgres:
-- PostgreSQL's JSON functions refuse a NUL, so an item that is rewritten has U+FFFD in its place.
UPDATE deep_items SET flat = (
    SELECT '{' || string_agg(to_json(key) || ':' || CASE
        WHEN jsonb_path_exists(
            value::jsonb, 'strict $.**{100} ? (@.type() == "array" || @.type() == "object")'
        ) THEN to_json(value::text) ELSE value END, ',') || '}'
    FROM json_each(replace(fields, '\u0000', '\ufffd')::json)
) WHERE jsonb_path_exists(replace(fields, '\u0000', '\ufffd')::jsonb, 'strict $.**{101}');
*/
DELETE FROM deep_items WHERE flat = fields;

UPDATE items SET fields = flat FROM deep_items WHERE items.fields = deep_items.fields;
UPDATE changes SET "old" = replace("old", fields, flat) FROM deep_items
    WHERE kind = 'items' AND "old" <> replace("old", '"fields":' || fields, '');
UPDATE changes SET "new" = replace("new", fields, flat) FROM deep_items
    WHERE kind = 'items' AND "new" <> replace("new", '"fields":' || fields, '');
DROP TABLE deep_items;
