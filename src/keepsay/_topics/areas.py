"""The titles that the built-in librarian gives. They quote nobody, so forgetting leaves them alone."""

# By the trained reader's name for each area of life and work.
AREA_TITLES = {
    "identity": "Identity and background",
    "home": "Home",
    "family": "Family",
    "partner": "Relationships",
    "friends": "Friends",
    "pets": "Pets and animals",
    "health": "Health",
    "wellbeing": "Wellbeing",
    "food": "Food and drink",
    "fitness": "Sport and fitness",
    "work": "Work and career",
    "study": "Education",
    "money": "Money",
    "belongings": "Belongings",
    "appearance": "Clothes and appearance",
    "transport": "Cars and transport",
    "travel": "Travel",
    "hobbies": "Hobbies",
    "arts": "Arts and crafts",
    "entertainment": "Entertainment",
    "outdoors": "Outdoors",
    "devices": "Devices and apps",
    "software": "Software",
    "business": "Business",
    "community": "Community",
    "admin": "Paperwork",
}
INSTRUCTIONS, CONTACTS, OTHER = "Standing instructions", "Contact details", "Other notes"
GENERAL_TITLES = frozenset({*AREA_TITLES.values(), INSTRUCTIONS, CONTACTS, OTHER})
