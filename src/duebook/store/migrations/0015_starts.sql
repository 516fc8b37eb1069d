-- As tasks_offered, for a list in which many starts have passed: there they are in one order.
CREATE INDEX tasks_offered_with_start ON tasks (
    list_id, assignee_key,
    (CASE WHEN returned THEN 0 ELSE 4 END + CASE WHEN pinned THEN 0 ELSE 2 END
        + CASE WHEN priority = 'high' THEN 0 ELSE 1 END),
    position, not_before
) WHERE NOT done AND NOT archived AND NOT in_review AND question = '{}' AND NOT blocked
    AND not_before <> '';
