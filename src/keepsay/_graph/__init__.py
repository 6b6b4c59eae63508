"""The graphs as users see them: entities, timelines and neighbourhoods."""
