"""What a user can see of derived memory, for comparing two stores or two states of one."""


def derived_memory(memory):
    records = [
        (record.id, record.kind, record.text, sorted(record.sources), record.superseded_by)
        for record in memory.records(outdated=True, limit=10_000).items
    ]
    return sorted(records)
