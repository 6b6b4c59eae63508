def remember(memory, *texts):
    made = [memory.remember(text, "episodic") for text in texts]
    memory.consolidate()
    return made


def facts(document):
    return {section.heading: [record.text for record in section.records] for section in document.sections}


def library(memory):
    documents = [memory.topics.read(topic.id) for topic in memory.topics.list()]
    return {each.title: [record.text for part in each.sections for record in part.records] for each in documents}
